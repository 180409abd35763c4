"""The two roles, and all that each is given. Neither is handed a task of another split, an answer or an audit."""

import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from aerbench.agents.harness_folders import Parts
from aerbench.core.environment import Tool
from aerbench.core.presentation import Json, Knob, Written
from aerbench.lab.evolution.results import Tried
from aerbench.lab.evolution.traces import Trace

KINDS = ("structural", "guidance", "both")
MOST_OFFERS = 2


@dataclass(frozen=True)
class Entry:
    name: str
    parts: Parts
    scores: Mapping[str, float]
    """On the evolution set, by protocol. Empty for one that was dropped before it was scored."""
    was_adopted: bool
    dropped: str | None
    """Why it can't be adopted as things stand."""


@dataclass(frozen=True)
class History:
    round: int
    entries: Sequence[Entry]
    """The original first."""
    incumbent: str
    archive: Sequence[Written]
    epsilon: float
    has_gate: bool
    tools: Sequence[Tool]
    traces: Callable[[str, str], Sequence[Trace]]
    """Of an entry under a protocol."""


@dataclass(frozen=True)
class Proposal:
    kind: str
    harness: str | None
    """As it is stored. None where it can't be read."""
    problem: str | None = None


@dataclass(frozen=True)
class Proposals:
    proposals: tuple[Proposal, ...]


class Proposer(typing.Protocol):
    def propose(self, history: History) -> Proposals:
        """At most one of each kind."""


@dataclass(frozen=True)
class Arena:
    round: int
    harness: Mapping[str, bytes]
    original: Mapping[str, bytes]
    """Their files. An outside agent or a built-in one has none."""
    archive: Sequence[Written]
    eta: float
    trials: int
    knobs: Mapping[str, Knob]
    examples: Sequence[Json]
    """What a transform is given, for a few tasks."""
    flaw: Callable[[Written], str | None]
    """Why the firewall rejects it."""
    destroyed: Callable[[Sequence[Written], int], Sequence[Tried]]
    """On the discovery set, with so many trials."""
    traces: Callable[[], tuple[Sequence[Trace], Sequence[Trace]]]
    """Of the harness and of the original, as released."""


@dataclass(frozen=True)
class Offers:
    transforms: tuple[Written, ...]
    """At most two."""
    searched: str
    """In words, since finding nothing means only as much as was tried."""
    tried: tuple[Tried, ...] = ()


class Challenger(typing.Protocol):
    def offer(self, arena: Arena) -> Offers: ...
