"""A family of programs as a suite."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from aerbench.blueprint import Blueprint, build
from aerbench.core import stored
from aerbench.core.budget import Budget
from aerbench.core.environment import Environment
from aerbench.core.evidence import Evidence
from aerbench.core.explanation import Explanation
from aerbench.core.files import Tree
from aerbench.core.invocation import TARGET
from aerbench.core.keys import Key
from aerbench.core.protocols import Checked
from aerbench.core.scores import Record, Scores
from aerbench.core.task import Settings, Task
from aerbench.suites.archaeology.check import check_submission
from aerbench.suites.archaeology.explanation import explain
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.generator import BLUEPRINT, TESTS, make_task
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.target import Target


@dataclass(frozen=True)
class Archaeology:
    family: Family

    @property
    def summary(self) -> str:
        return self.family.summary

    @property
    def levels(self) -> Sequence[int]:
        return self.family.levels

    def budget(self, settings: Settings) -> Budget:
        return self.family.budget(settings.level)

    def make(self, key: Key, settings: Settings) -> Task:
        return make_task(self.family, key, settings)

    def open(self, task: Task, seed: int) -> Environment:
        return Target(task.secret_file(TARGET))

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        return self.grader(task).grade(record.submission, hidden)

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        return explain(self.grader(task), record.submission, hidden)

    def check(
        self,
        submission: Tree,
        evidence: Evidence,
        numbers: Sequence[int],
        *,
        hidden: tuple[Path, ...],
        seconds_left: Callable[[], float],
    ) -> Checked:
        return check_submission(self.family, submission, evidence, numbers, hidden, seconds_left)

    def grader(self, task: Task) -> Grader:
        place = f"task {task.card.id}: private/"
        truth = build(stored.load(Blueprint, task.secret_file(BLUEPRINT), name=place + BLUEPRINT))
        return Grader(
            self.family, truth, stored.load(HiddenTests, task.secret_file(TESTS), name=place + TESTS)
        )
