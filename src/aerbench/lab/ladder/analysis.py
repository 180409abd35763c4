"""All that runs say of runtimes."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.agents.runtimes.depth import Routes
from aerbench.lab.ladder.curves import Curve, Price, curves_of, prices_of
from aerbench.lab.ladder.groups import ladders_of
from aerbench.lab.ladder.judging import Ruling, judge_claims
from aerbench.lab.ladder.routing import LEAST_TASKS, Routed, examples_of, judge_router
from aerbench.lab.ladder.worth import Ladder, ladder_of
from aerbench.lab.records import RunRecord

_LEAST_RUNGS = 3
"""Two are a comparison, which the verdicts already give."""


@dataclass(frozen=True)
class Runtimes:
    hypotheses: Sequence[Ruling] = ()
    ladders: Sequence[Ladder] = ()
    routers: Sequence[Routed] = ()
    curves: Sequence[Curve] = ()
    prices: Sequence[Price] = ()


def analyse(runs: Sequence[RunRecord]) -> Runtimes:
    studies = [(run.card.study, run.arms) for run in runs]
    groups = [group for each in studies for group in ladders_of(*each)]
    ladders = [(group, ladder_of(group)) for group in groups]
    examples = (examples_of(group) for group, ladder in ladders if len(ladder.rungs) >= _LEAST_RUNGS)
    return Runtimes(
        [ruling for each in studies for ruling in judge_claims(*each)],
        [each for _, each in ladders if len(each.rungs) >= _LEAST_RUNGS or each.modules or each.warning],
        [judge_router(Routes(examples=some)) for some in examples if len(some) >= LEAST_TASKS],
        [curve for each in studies for curve in curves_of(*each)],
        [price for each in studies for price in prices_of(*each)],
    )
