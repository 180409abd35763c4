"""A claim, with the rules that support and refute it. They are stored in a run's card before any episode."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Contrast:
    """That a measure is higher in one arm than in another."""

    measure: str
    higher: str
    lower: str | None
    """None sets it against 0."""
    families: tuple[str, ...] = ()
    """By default, all."""
    lower_measure: str | None = None
    """Where the lower side is another measure."""

    @property
    def words(self) -> str:
        if self.lower_measure:
            return f"in {self.higher}, {self.measure} > {self.lower_measure}"
        return f"in {self.measure}, {self.higher} > {self.lower or 0}"


@dataclass(frozen=True)
class Rule:
    """`shown`: its contrast is measurably above 0. `ruled out`: it isn't, and it is measurably under the margin."""

    kind: Literal["shown", "ruled out", "all", "any"]
    contrast: Contrast | None = None
    parts: tuple["Rule", ...] = ()

    def contrasts(self) -> Iterator[Contrast]:
        if self.contrast:
            yield self.contrast
        for part in self.parts:
            yield from part.contrasts()


@dataclass(frozen=True)
class Claim:
    name: str
    text: str
    supported: Rule
    refuted: Rule
    margin: float
    """The smallest effect that would matter."""
