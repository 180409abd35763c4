"""All that is fixed before an evolution or a challenge begins."""

import hashlib
from dataclasses import astuple, dataclass, replace
from typing import Literal, Self

from aerbench.agents.harness_folders import Parts
from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec
from aerbench.core.presentation import Written
from aerbench.lab.study import Arm
from aerbench.models.scripted.faults import is_scripted

Method = Literal["chase", "plain", "gate", "b0", "unchanged"]
Rule = Literal["test", "paper"]
MAX_ROUNDS = 50
MAX_TASKS = 10_000
MAX_TRIALS = 100


@dataclass(frozen=True)
class Protocol:
    """A way to present the tasks."""

    name: str
    transforms: tuple[str, ...] = ()
    written: tuple[Written, ...] = ()

    @classmethod
    def of(cls, transform: Written) -> Self:
        return cls(transform.name, (transform.label,), (transform,))


RELEASED = Protocol("released")


@dataclass(frozen=True)
class Contender:
    name: str
    arm: Arm
    """Named by what defines it, so that one harness under two names is paid for once."""

    def edited(self, name: str, parts: Parts) -> "Contender":
        """Another harness, on the same model and budget."""
        label = f"harness #{hashlib.sha256(parts.text.encode()).hexdigest()[:12]}"
        return Contender(name, replace(self.arm, name=label, agent="harness", harness=parts.text))


@dataclass(frozen=True)
class BySplit:
    evolution: int
    discovery: int
    confirmation: int
    """For each round."""
    certification: int


@dataclass(frozen=True)
class Composition:
    """What the user knows of how the archive relates to the protocol that is free of shortcuts."""

    transforms: int
    """K: the fewest that compose to it."""
    excess_loss: float
    """rho: the most that a composition destroys beyond the sum of its parts."""


@dataclass(frozen=True, kw_only=True)
class Terms:
    suite: str | None
    """None for ready-made tasks."""
    task_ids: tuple[str, ...] = ()
    """Of all that there are, where they aren't endless. With one more or fewer, the splits would fall otherwise."""
    original: Contender
    challenged: Contender | None = None
    """With one, nothing is evolved."""
    methods: tuple[Method, ...] = ()
    rounds: int = 1
    tasks: BySplit
    trials: BySplit
    epsilon: float = 0.05
    """The most gain that an archived transform may destroy, in a harness that is kept."""
    eta: float
    """The least that a transform must destroy, to be confirmed."""
    alpha: float = 0.05
    rule: Rule = "test"
    proposer: ModelSpec | None = None
    challenger: ModelSpec | None = None
    """None for the search that needs no model."""
    offered: tuple[Protocol, ...] = ()
    """By the user, in the challenger's place."""
    composition: Composition | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.rounds <= MAX_ROUNDS:
            raise InputError(f"{self.rounds} rounds aren't possible. Give from 1 to {MAX_ROUNDS}.")
        for name, value in {"epsilon": self.epsilon, "eta": self.eta, "alpha": self.alpha}.items():
            if not 0 < value < 1:
                raise InputError(f"{name} is {value:g}. Give a number above 0 and below 1.")
        if not all(1 <= trials <= MAX_TRIALS for trials in astuple(self.trials)):
            raise InputError(f"each split takes from 1 to {MAX_TRIALS} trials. Change --trials.")
        used = astuple(self.tasks)[1:3] if self.challenged else astuple(self.tasks)
        if not all(2 <= tasks <= MAX_TASKS for tasks in used):
            raise InputError(
                f"each split takes from 2 to {MAX_TASKS:,} tasks, and they would have {', '.join(map(str, used))}. "
                "Give more tasks, or change --splits."
            )
        if self.composition and not (
            self.composition.transforms >= 1 and 0 <= self.composition.excess_loss <= 2
        ):
            raise InputError("--composition takes K,RHO: a count from 1 up, and a loss from 0 to 2.")

    @property
    def arms(self) -> list[Arm]:
        return [each.arm for each in (self.original, self.challenged) if each]

    @property
    def is_paid(self) -> bool:
        """Its episodes wait on a model, or cost money."""
        return any(
            arm.model and not (is_scripted(arm.model) and arm.model.price is None) for arm in self.arms
        )

    @property
    def is_instrument_check(self) -> bool:
        return all(
            arm.agent is not None and (arm.model is None or is_scripted(arm.model)) for arm in self.arms
        )

    @property
    def shareable(self) -> "Terms":
        return replace(
            self,
            original=replace(self.original, arm=self.original.arm.shareable),
            challenged=self.challenged and replace(self.challenged, arm=self.challenged.arm.shareable),
            proposer=self.proposer and replace(self.proposer, base_url=None),
            challenger=self.challenger and replace(self.challenger, base_url=None),
        )
