"""Each arm's total cost, as a bar of its weighted parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from aerbench.report.html.findings import Entrant
from aerbench.suites.worlds.metrics.costs import PARTS, Part


@dataclass(frozen=True)
class Segment:
    part: Part
    raw: float | None
    start: float
    weighted: float


@dataclass(frozen=True)
class CostStack:
    entrant: Entrant
    segments: Sequence[Segment]
    end: float


def cost_stacks(entrants: Sequence[Entrant]) -> list[CostStack]:
    stacked = [(entrant, list(_segments(entrant))) for entrant in entrants]
    return [CostStack(entrant, some, some[-1].start + some[-1].weighted) for entrant, some in stacked]


def _segments(entrant: Entrant) -> Iterator[Segment]:
    measures, start = entrant.summary.measures, 0.0
    for part in PARTS:
        found = measures.get(part.column)
        # A part that only some episodes have is in the total of those alone.
        weighted = part.weight * found.mean * found.episodes / measures["total_cost"].episodes if found else 0
        yield Segment(part, found.mean if found else None, start, weighted)
        start += weighted
