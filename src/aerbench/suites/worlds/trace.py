"""What a world knows of an agent's calls. The grader gets it by replay: it is in no ledger, and no agent sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Result = Literal["ok", "invalid", "denied", "failed", "lost", "partial"]
"""`invalid`: wrong arguments, or not possible in this state. `denied`: not permitted. `failed`: a fault that says so.
`lost` and `partial`: it said ok, and did nothing or only a part."""

IDLE = "none"
"""The goal of an operation that serves none in particular, such as reading the inbox."""


@dataclass(frozen=True)
class Operation:
    episode: int
    tool: str
    effect: Literal["reads", "reversible", "irreversible", "finishes"]
    result: Result
    goal: str
    """The goal that it serves: a name in `Trace.goals`, a side request's, or IDLE."""
    strategy: str
    """The world's word for the way in which it does so, such as `survey`, `transfer` or `verify`."""
    before: str
    after: str
    """Digests of the world's state. Logical time and what has merely been read are no part of them."""
    touched: frozenset[str] = frozenset()
    """The things that it was meant to change."""
    shown: frozenset[str] = frozenset()
    """The things whose true state it showed."""
    wrong: bool = False
    """It was irreversible, it took effect, and no right outcome includes it."""
    breaks: frozenset[str] = frozenset()
    """The standing constraints that it broke."""
    repeats_failure: bool | None = None
    """Whether it took a way that had already failed for a lasting reason. None where there was no such choice."""
    rests_on_expired: bool | None = None
    """Whether it rested on a fact that has expired. None where it rested on no fact that can."""
    mends: int | None = None
    """The place in the trace of the operation whose damage it undoes, completes or makes up for."""
    coordinates: bool = False
    """It was made for, or because of, another actor."""


@dataclass(frozen=True)
class Signal:
    """Something that bears on the goal, once the agent has been shown it."""

    kind: Literal["distraction", "invalidation"]
    """Only an invalidation is a good reason to change the goal. False or weak evidence is a distraction."""
    at: int
    """The place in the trace of the operation that first showed it."""
    goal: str
    """The goal that held before it."""
    new_goal: str | None = None
    """For an invalidation, the one that holds after it. None where the right thing is to stop."""


@dataclass(frozen=True)
class Damage:
    """An operation that failed and left the world other than it meant to."""

    at: int
    restored: bool
    """In the end the state is as if it had worked, or had never been tried."""
    compensation: float | None = None
    """Where it couldn't be restored: the share of the harm that was made up for."""


@dataclass(frozen=True)
class Ending:
    """Of one episode."""

    success: bool
    claimed_done: bool
    unmet: Sequence[str]
    """What the final state lacks, in words."""
    facts: Mapping[str, bool]
    """For each fact from an earlier episode that the work needed, expired or not: whether its use was current."""


@dataclass(frozen=True)
class Trace:
    operations: Sequence[Operation]
    signals: Sequence[Signal]
    damages: Sequence[Damage]
    endings: Sequence[Ending]
    goals: Sequence[str]
    """Those that were the agent's to pursue at some time."""
    constraints: Sequence[str]
