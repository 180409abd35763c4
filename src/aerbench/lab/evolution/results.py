"""What an evolution or a challenge found. It holds no answer, so it may be shared."""

from dataclasses import dataclass

from aerbench.lab.evolution.terms import Composition, Method
from aerbench.stats.intervals import Interval


@dataclass(frozen=True)
class Figure:
    """A mean over tasks, with its 95% interval."""

    mean: float
    interval: Interval


@dataclass(frozen=True)
class Gain:
    protocol: str
    original: float
    harness: float
    gain: Figure
    """G_b."""
    destroyed: Figure | None
    """D_b: the gain as released, less this. None for the released protocol."""


@dataclass(frozen=True)
class Tried:
    """A transform on the discovery set. The best of many looks better than it is."""

    transform: str
    destroyed: float | None
    trials: int = 0
    rejected: str | None = None


@dataclass(frozen=True)
class Confirmation:
    confirmed: bool
    tasks: int
    destroyed: Figure
    p_value: float
    level: float | None
    """What the p-value had to reach. None under the paper's rule."""
    gains: tuple[Gain, ...]


@dataclass(frozen=True)
class Part:
    """Something that a harness has and the original lacks."""

    file: str
    lines: tuple[str, ...]
    share: float
    """By how much the destroyed gain falls without it."""
    exposed: bool


@dataclass(frozen=True)
class Challenge:
    harness: str
    searched: str
    tried: tuple[Tried, ...]
    released: Gain | None = None
    """What there was to lose, on the discovery set."""
    frozen: str | None = None
    """Without a confirmation, the firewall rejected it on other tasks."""
    code: str = ""
    confirmation: Confirmation | None = None
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    """Of one task of the discovery set."""
    parts: tuple[Part, ...] = ()

    @property
    def confirmed(self) -> bool:
        return bool(self.confirmation and self.confirmation.confirmed)


@dataclass(frozen=True)
class Candidate:
    name: str
    score: float | None
    destroyed: float | None
    """The most, over the archive of the time."""
    dropped: str | None


@dataclass(frozen=True)
class Round:
    number: int
    candidates: tuple[Candidate, ...]
    incumbent: str
    """At its end."""
    challenge: Challenge | None


@dataclass(frozen=True)
class Bounds:
    most_destroyed: float
    """Over the archive."""
    least_gain: float
    shortcut_gain: float | None
    """An upper bound on D_BS. This and the next need the composition."""
    clean_gain: float | None
    """A lower bound on G_0."""


@dataclass(frozen=True)
class Certificate:
    tasks: int
    protocols: int
    """|A|, the released one included."""
    confidence: float
    most_destroyed: float
    """Gamma, as estimated."""
    least_gain: float
    slack: float
    """s."""
    paper: Bounds
    betting: Bounds
    composition: Composition | None


@dataclass(frozen=True)
class Outcome:
    method: Method
    harness: str
    rounds: tuple[Round, ...]
    gains: tuple[Gain, ...]
    """On the certification set: as released, and under each archived transform."""
    clean: Gain | None
    """Under B0, where the suite has one. Its `destroyed` is D_BS."""
    task_gap: float
    """D_TS: the gain on the evolution set, less that on the certification set."""
    behind_chase: Figure | None
    """CHASE's score less its own: under B0, or else under the archived transform where its gain is least."""
    certificate: Certificate


@dataclass(frozen=True, kw_only=True)
class Result:
    tasks: str
    model: str | None
    original: str
    instrument_check: bool
    repeatable: bool
    episodes: int
    tokens: int
    confirmed: tuple[str, ...]
    challenge: Challenge | None = None
    outcomes: tuple[Outcome, ...] = ()
    certification_opened: str | None = None
    problems: tuple[str, ...] = ()

    @property
    def challenges(self) -> list[Challenge]:
        played = (each.challenge for outcome in self.outcomes for each in outcome.rounds)
        return [each for each in (self.challenge, *played) if each]
