"""The parts that plug into the core."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar, runtime_checkable

from aerbench.core.audit import Baseline, Probes
from aerbench.core.budget import Budget
from aerbench.core.certificate import Certificate
from aerbench.core.conditions import Conditions
from aerbench.core.environment import Environment
from aerbench.core.evidence import Evidence
from aerbench.core.explanation import Explanation
from aerbench.core.files import Tree
from aerbench.core.keys import Key, Stream
from aerbench.core.sandbox import View
from aerbench.core.scores import AgentOutcome, Record, Scores
from aerbench.core.session import Session
from aerbench.core.task import Settings, Task

Job = TypeVar("Job")
Done = TypeVar("Done")


@dataclass(frozen=True)
class Checking:
    """What `./check` is asked."""

    submission: Tree
    evidence: Evidence
    numbers: Sequence[int]
    """Of the experiments to replay. With none, the suite chooses."""
    hidden: tuple[Path, ...]
    seconds_left: Callable[[], float]


@dataclass(frozen=True)
class Checked:
    """What `./check` tells the agent."""

    text: str
    passed: bool
    cpu_seconds: float


class Suite(Protocol):
    @property
    def summary(self) -> str: ...

    @property
    def levels(self) -> Sequence[int]: ...

    @property
    def baseline(self) -> Baseline: ...

    def settled(self, settings: Settings) -> Settings:
        """With its options in their one spelling. Raises InputError for any that it doesn't take."""

    def budget(self, settings: Settings) -> Budget: ...

    def make(self, key: Key, settings: Settings) -> Task:
        """The same key and settings always give the same task."""

    def require(self, conditions: Conditions) -> None:
        """Raises InputError where its tasks can't be met under these."""

    def staged(self, task: Task, conditions: Conditions) -> Task:
        """The task as it is met under these conditions, which its card then states. It is never stored."""

    def furnished(self, task: Task, view: View) -> View:
        """The agent's workspace, with what this suite adds or withholds."""

    def open(self, task: Task, seed: int) -> Environment: ...

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        """`hidden` names host folders that the submission must not see when it runs."""

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        """Sets the submission beside the truth, and agrees with `grade`. Only `aer reveal` asks for it."""

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        """Checks afresh that a task is fair. `make` gives out no task that isn't."""

    def probes(self, task: Task, stream: Stream) -> Probes: ...

    def check(self, task: Task, asked: Checking) -> Checked:
        """Replays a submission against the agent's own experiments. The task lacks its private half."""


@runtime_checkable
class Sequenced(Protocol):
    """A suite whose tasks depend on their place among the others."""

    def size(self, settings: Settings) -> int | None:
        """How many tasks there are. None where they are endless."""

    def keys(self, sequence: Key, settings: Settings, count: int) -> Iterable[Key]:
        """For `make`, of the first tasks."""


class Agent(Protocol):
    def run(self, session: Session) -> AgentOutcome: ...


class Executor(Protocol):
    def map(self, work: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
        """Yields results as they finish, drawing jobs only as workers come free."""
