"""What a run is: tasks, arms, trials and the comparisons that were planned."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from aerbench.core.budget import BudgetChange
from aerbench.core.command_text import command_label
from aerbench.core.conditions import CONDITION_NAMES, Conditions
from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec
from aerbench.core.presentation import Written
from aerbench.core.task import Settings
from aerbench.lab.ladder.claims import Claim
from aerbench.models.scripted.faults import is_scripted

_NOT_DECODING = ("name", "base_url", "price", "logprobs")
SETTING = ("budget", "protocol", *CONDITION_NAMES, "isolation")
"""Arms that differ in one of these are never ranked together."""
CONDITIONS = ("agent", "model", "decoding", "tasks", *SETTING, "version")
GuestKind = Literal["rl", "verifiers", "inspect", "mcp", "person"]
MAX_EPISODES = 10_000_000


@dataclass(frozen=True)
class Arm(Conditions):
    """A built-in agent, an outside one by its command, or a guest, with all that it is given."""

    name: str
    agent: str | None = None
    command: str | None = None
    mounts: tuple[Path, ...] = ()
    model: ModelSpec | None = None
    budget: BudgetChange = field(default_factory=BudgetChange)
    settings: Settings = field(default_factory=Settings)
    transforms: tuple[str, ...] = ()
    written: tuple[Written, ...] = ()
    """The code of those among the transforms that are named by their label."""
    harness: str | None = None
    """What a user's file says, where that defines the agent."""
    forks: int = 0
    """How many forks sample each intention, for J_I."""
    guest: GuestKind | None = None
    """Who owns the loop, where the bench doesn't. A person may have `agent` to help."""

    @property
    def is_isolated(self) -> bool:
        return self.guest not in ("mcp", "person")

    @property
    def is_control(self) -> bool:
        """A built-in agent with no model, or on the scripted one: its figures check the instrument."""
        return self.agent is not None and (self.model is None or is_scripted(self.model))

    @property
    def agent_in_words(self) -> str:
        if self.guest:
            return self.guest + f" with {self.agent}" * bool(self.agent)
        if self.harness is not None:
            return f"{self.agent} #{hashlib.sha256(self.harness.encode()).hexdigest()[:12]}"
        return self.agent or f"command: {self.command}"

    @property
    def shareable(self) -> "Arm":
        """Without the paths and the address, which may change between machines, or the command.

        The last two may hold a password.
        """
        command = self.command and command_label(self.command)
        return replace(
            self, command=command, mounts=(), model=self.model and replace(self.model, base_url=None)
        )


@dataclass(frozen=True)
class Planned:
    first: str
    second: str
    differs: tuple[str, ...]
    """The conditions that are meant to differ. Any other difference confounds the comparison."""


@dataclass(frozen=True, kw_only=True)
class Test:
    """That a difference between arms, or else a correlation among them, lies within bounds."""

    measure: str
    """A column of `results.csv`."""
    higher: tuple[str, ...] = ()
    lower: tuple[str, ...] = ()
    """The difference is the sum over the `higher` arms, less that over these."""
    correlates_with: str | None = None
    above: float | None = None
    below: float | None = None

    @property
    def rule(self) -> str:
        if self.correlates_with:
            bounds = (
                f"{side} {at:g}" for side in ("above", "below") if (at := getattr(self, side)) is not None
            )
            return f"the correlation of {self.measure} with {self.correlates_with} is {' and '.join(bounds)}"
        higher, lower = (" + ".join(f"[{name}]" for name in side) for side in (self.higher, self.lower))
        return f"in {self.measure}, {higher} > {lower}" + (f" {self.above:+g}" if self.above else "")


@dataclass(frozen=True)
class Prediction:
    claim: str
    tests: tuple[Test, ...]
    needs_model: bool
    """Built-in agents don't respond to what it varies, so their tie would be no evidence against it."""


@dataclass(frozen=True, kw_only=True)
class Study:
    name: str
    suite: str | None
    """None for ready-made tasks, which `task_ids` names."""
    count: int
    task_ids: tuple[str, ...] = ()
    arms: tuple[Arm, ...]
    trials: int = 1
    comparisons: tuple[Planned, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    claims: tuple[Claim, ...] = ()
    stop_early: bool = False
    pass_at: float = 1.0

    def __post_init__(self) -> None:
        require_count(self.count)
        if self.trials < 1:
            raise InputError(f"{self.trials} trials run nothing. Give --trials 1 or more.")
        if not 0 < self.pass_at <= 1:
            raise InputError(f"a pass mark of {self.pass_at} isn't a score. Give one above 0 and up to 1.")
        if self.size > MAX_EPISODES:
            raise InputError(f"that is {self.size:,} episodes. Split it into runs of up to {MAX_EPISODES:,}.")

    @property
    def size(self) -> int:
        return self.count * self.trials * len(self.arms)

    @property
    def is_open_ended(self) -> bool:
        """A trainer or a framework takes what episodes it likes, so none can be missing."""
        return any(arm.guest in ("rl", "verifiers", "inspect") for arm in self.arms)

    @property
    def shareable(self) -> "Study":
        return replace(self, arms=tuple(arm.shareable for arm in self.arms))

    def conditions(self, arm: Arm, version: str) -> dict[str, str]:
        """What a score was earned under, in words. Arms are alike in a condition when its words are the same."""
        decoding = asdict(arm.model) if arm.model else {}
        level = f"{self.suite} level {arm.settings.level}" + " base" * arm.settings.base
        level += f" scale {arm.settings.scale}" * (arm.settings.scale > 1)
        level += "".join(f", {name} {value}" for name, value in arm.settings.options)
        return {
            "agent": arm.agent_in_words,
            "model": arm.model.name if arm.model else "none",
            "decoding": _listed(decoding, but=_NOT_DECODING) if arm.model else "none",
            "budget": _listed(asdict(arm.budget)) or "the task's own",
            "tasks": level
            if self.suite
            else ", ".join(sorted({name.rpartition("-")[0] for name in self.task_ids})),
            "protocol": ", ".join(arm.transforms) or "as released",
            **arm.in_words(),
            "isolation": "isolated" if arm.is_isolated else "not isolated",
            "version": version,
        }


def require_count(count: int) -> None:
    if count < 1:
        raise InputError(f"a count of {count} makes no task. Give 1 or more.")


def _listed(values: Mapping[str, object], but: tuple[str, ...] = ()) -> str:
    return ", ".join(
        f"{name} {value:.10g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in values.items()
        if value is not None and name not in but
    )


def differences(old: object, new: object, place: str = "") -> Iterator[str]:
    """Where two JSON values differ, in words."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in {**old, **new}:
            yield from differences(old.get(name), new.get(name), f"{place}.{name}".lstrip("."))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True), 1):
            yield from differences(*pair, f"{place}.{number}")
    elif isinstance(old, list) and isinstance(new, list):
        yield f"{place} had {len(old)} entries and now has {len(new)}"
    elif old != new:
        yield f"{place} was {old!r:.80} and is now {new!r:.80}"
