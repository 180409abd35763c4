"""An episode, or a whole series, before it has run, and after."""

import hashlib
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from aerbench.core.budget import Budget, Spent
from aerbench.core.ledger import to_json
from aerbench.core.presentation import Surfaces
from aerbench.core.scores import Outcome, Scores
from aerbench.core.task import Task
from aerbench.core.transform import Transform
from aerbench.lab.presenting import presented, surfaces_of
from aerbench.lab.study import Arm
from aerbench.suites import suite_named
from aerbench.transforms import transform_of


def episode_id(task: str, arm: Arm, trial: int) -> str:
    """A hash of what defines the episode, so that the same command always means the same episodes."""
    return hashlib.sha256(to_json([task, asdict(arm.shareable), trial])).hexdigest()[:16]


@dataclass(frozen=True)
class Job:
    """All that a worker needs, as plain data. It holds no secret from which another task could be made."""

    task: Task
    arm: Arm
    trial: int = 0
    place: int = 0
    """The task's place in the study."""
    hidden: tuple[Path, ...] = ()
    """Folders that no sandbox may show, should the worker's machine have them."""
    passed: Surfaces | None = None
    """What the firewall made of the arm's transforms on this task, where that is known already."""

    @cached_property
    def id(self) -> str:
        return episode_id(self.task.card.id, self.arm, self.trial)

    @property
    def budget(self) -> Budget:
        return self.arm.budget.of(self.task.card.budget)

    @cached_property
    def surfaces(self) -> Surfaces:
        if self.passed is not None:
            return self.passed
        return surfaces_of([self._conditioned], self.arm.transforms, self.arm.written, self.hidden)[0]

    @cached_property
    def staged(self) -> Task:
        """The task under the arm's conditions and protocol."""
        return presented(self._conditioned, self.arm.transforms, self.surfaces)

    @cached_property
    def _conditioned(self) -> Task:
        return suite_named(self.task.card.suite).staged(self.task, self.arm.conditions)

    @cached_property
    def transform(self) -> Transform:
        return transform_of(self.staged, self.arm.transforms)

    def brief(self, episode: int) -> str:
        return self.transform.brief(self.staged.brief(self.budget, episode))


@dataclass(frozen=True)
class Episode:
    id: str
    task: str
    place: int
    arm: str
    trial: int
    outcome: Outcome
    spent: Spent | None
    scores: Scores | None
    """None where the bench or the provider failed: their faults are never an agent's 0."""
    error: str | None = None
    """What ended it early, if anything did."""
    started: bool = True
    """False where the agent's command wasn't found."""
    resumed: bool = False
    """It was killed, and went on from a checkpoint."""
    ledger_hash: str | None = None
    sandbox: str | None = None
    """The kind that its workspace and its grader had. None with no score."""
    isolated: bool = True
    """False where the agent worked outside the sandbox, and so could have read the private half."""
    cluster: str | None = None
    """The task's."""
    instrument_check: bool = False
    """No language model played it."""
