"""Why an episode scored as it did. It holds the truth, so it is made only when a run is revealed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """Something that was true beside what the agent said of it. Either text is empty where it has no partner."""

    kind: str
    truth: str
    claimed: str
    right: bool | None
    """None for what no score judges on its own."""


@dataclass(frozen=True)
class Failure:
    """A test that failed. The two results are written alike, so that they can be compared line by line."""

    title: str
    given: str
    expected: str
    actual: str


@dataclass(frozen=True)
class Edge:
    """Something acts on something else: in truth, in what the agent claimed, or in both."""

    source: str
    target: str
    is_true: bool
    is_claimed: bool
    right: bool


@dataclass(frozen=True)
class Explanation:
    claims: tuple[Claim, ...]
    failure: Failure | None
    """The first one. None where every test passed."""
    edges: tuple[Edge, ...] = ()
