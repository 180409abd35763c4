"""Ranks, within each set of like conditions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from aerbench.lab.study import SETTING
from aerbench.lab.verdicts import Verdict, every_pair, judge
from aerbench.report.html.findings import Entrant, Findings


@dataclass(frozen=True)
class Place:
    entrant: Entrant
    rank: int | None
    """1 plus the number of arms in its table that are measurably better. None without a score."""
    shared: bool


def leaderboards(findings: Findings) -> list[list[Place]]:
    alike: dict[Hashable, list[Entrant]] = defaultdict(list)
    for entrant in findings.entrants.values():
        alike[entrant.task_set, *map(entrant.arm.conditions.get, SETTING)].append(entrant)
    return [_ranked(entrants, findings.verdicts) for entrants in alike.values()]


def _ranked(entrants: Sequence[Entrant], verdicts: Sequence[Verdict]) -> list[Place]:
    losses = Counter(
        verdict.second if verdict.verdict == "better" else verdict.first
        for verdict in _on_every_pair(entrants, verdicts)
        if verdict.verdict in ("better", "worse")
    )
    scored = sorted(
        (entrant for entrant in entrants if entrant.scored),
        key=lambda entrant: (losses[entrant.name], -(entrant.summary.score or 0)),
    )
    holders = Counter(losses[entrant.name] for entrant in scored)
    return [
        *(Place(entrant, 1 + losses[entrant.name], holders[losses[entrant.name]] > 1) for entrant in scored),
        *(Place(entrant, None, False) for entrant in entrants if not entrant.scored),
    ]


def _on_every_pair(entrants: Sequence[Entrant], verdicts: Sequence[Verdict]) -> list[Verdict]:
    """A verdict that the report states is used as it is, so that no rank is built on a contrary one."""
    arms = [entrant.arm for entrant in entrants]
    pairs = every_pair(arms)
    known = {frozenset((verdict.first, verdict.second)): verdict for verdict in verdicts}
    wanted = [frozenset((pair.first, pair.second)) for pair in pairs]
    if not all(pair in known for pair in wanted):
        stopping = any(entrant.run.card.study.stop_early for entrant in entrants)
        known = dict(zip(wanted, judge(arms, pairs, sequential=stopping), strict=True)) | known
    return [known[pair] for pair in wanted]
