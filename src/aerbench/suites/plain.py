"""All that a suite needs but its tasks, its environment and its grader."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from aerbench.core.audit import Baseline, Probes
from aerbench.core.budget import Budget
from aerbench.core.certificate import FLOOR, Certificate
from aerbench.core.conditions import Conditions
from aerbench.core.environment import Environment
from aerbench.core.errors import InputError
from aerbench.core.explanation import Explanation
from aerbench.core.files import Files, Tree, into
from aerbench.core.keys import Key, Stream
from aerbench.core.protocols import Checked, Checking
from aerbench.core.sandbox import View
from aerbench.core.scores import Record, Scores
from aerbench.core.task import BRIEF, Card, Settings, Task, task_id


class PlainSuite(ABC):
    """It takes no conditions, and has nothing for `./check` to replay."""

    name: str
    summary: str
    levels: Sequence[int] = (Settings.level,)
    baseline = Baseline()

    @abstractmethod
    def make(self, key: Key, settings: Settings) -> Task:
        """The same key and settings always give the same task."""

    @abstractmethod
    def open(self, task: Task, seed: int) -> Environment: ...

    @abstractmethod
    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores: ...

    def budget(self, settings: Settings) -> Budget:
        return Budget(seconds=1800, tokens=5_000_000, cpu_seconds=1800, actions=100)

    def task(
        self,
        key: Key,
        settings: Settings,
        *,
        brief: str,
        solution: Files,
        public: Files | None = None,
        private: Files | None = None,
        controls: Mapping[str, Files] | None = None,
    ) -> Task:
        """For `make`. `solution` is a perfect submission, and `controls` are worthless ones, by name."""
        budget, answers = self.budget(settings), into("solution", solution)
        for name, files in (controls or {}).items():
            answers |= into(f"controls/{name}", files)
        text = f"{brief.rstrip()}\n\nYour budget is {budget.describe()}.\n"
        card = Card(task_id(self.name, settings, key), self.name, settings, budget)
        return Task(card, {**(public or {}), BRIEF: text.encode()}, {**(private or {}), **answers})

    def settled(self, settings: Settings) -> Settings:
        if settings != Settings(settings.level):
            raise InputError(f"{self.name} takes no option, no scale and no --base. Leave them out.")
        return settings

    def require(self, conditions: Conditions) -> None:
        for name, words in conditions.unusual().items():
            raise InputError(
                f"{self.name} can't be met with {name} {words}: that is a condition of archaeology suites, "
                "such as sim. Leave it out."
            )

    def staged(self, task: Task, conditions: Conditions) -> Task:
        self.require(conditions)
        return task

    def furnished(self, task: Task, view: View) -> View:
        return view

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        return Explanation((), None)

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        def worth(files: Files) -> float:
            return self.grade(task, Record(Tree(files)), hidden=hidden).score

        controls = {name: worth(task.control(name)) for name in ("nothing", *task.control_names)}
        flaws = [
            f"the control `{name}` scores {score:.3f}" for name, score in controls.items() if score > FLOOR
        ]
        if (perfect := worth(task.solution)) < 1:
            flaws.append(f"the perfect answer scores {perfect:.3f}")
        return Certificate({}, controls, tuple(flaws))

    def probes(self, task: Task, stream: Stream) -> Probes:
        return Probes()

    def check(self, task: Task, asked: Checking) -> Checked:
        return Checked("There is nothing to check in this task before it is graded.\n", True, 0.0)
