"""Turns what was right into a score."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

Measures = Mapping[str, float | None]


@dataclass(frozen=True)
class Marks:
    weights: Mapping[str, float]
    right: frozenset[str]
    false_claims: int = 0
    """Each adds 1 to the weight that the score is out of."""
    probe_share: float | None = None
    """The share of single probes that passed, which flatters an approximate answer."""
    kind_shares: Mapping[str, float] = field(default_factory=dict)
    """The same share for each kind of hidden test."""
    measures: Measures = field(default_factory=dict)

    def score(self, given: Collection[str] = ()) -> float:
        """The share of the weight that is right, among the items that aren't `given`."""
        counted = {name: weight for name, weight in self.weights.items() if name not in given}
        earned = sum(weight for name, weight in counted.items() if name in self.right)
        return earned / (sum(counted.values()) + self.false_claims) if earned else 0.0

    @property
    def perfect(self) -> bool:
        return self.right >= self.weights.keys() and not self.false_claims


def marks_of(weights: Mapping[str, float], probes: Mapping[str, list[bool]]) -> Marks:
    """An item is right only when all its probes are."""
    passed = [result for results in probes.values() for result in results]
    right = frozenset(name for name, results in probes.items() if all(results))
    return Marks(weights, right, probe_share=sum(passed) / len(passed))


def share(part: float, whole: float) -> float | None:
    """None where there was nothing to count."""
    return part / whole if whole else None
