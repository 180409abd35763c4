"""What runs say of runtimes, in the terminal."""

from itertools import groupby

from aerbench.lab.ladder.analysis import Runtimes
from aerbench.lab.ladder.curves import TARGETS
from aerbench.lab.ladder.judging import overall
from aerbench.lab.ladder.worth import Ladder
from aerbench.report.terminal import figure, say, show_table


def show_runtimes(found: Runtimes) -> None:
    if any(vars(found).values()):
        say()
    for ladder in found.ladders:
        _show_ladder(ladder)
    for (axis, points), curves in groupby(found.curves, key=lambda curve: (curve.axis, curve.points)):
        rows = [
            (f"{curve.measure}, {name}", *(figure(value, ",.2f") for value in line))
            for curve in curves
            for name, line in curve.lines.items()
        ]
        show_table((axis, *points), rows, figures=True)
    if found.prices:
        rows = [
            (each.agent, *(figure(cost, ",.1f") for cost in each.costs.values())) for each in found.prices
        ]
        show_table(("total cost to reach a score of", *map(str, TARGETS)), rows, figures=True)
    if found.hypotheses:
        show_table(
            ("", "verdict", "claim"), [(each.name, each.verdict, each.claim) for each in found.hypotheses]
        )
    for routed in found.routers:
        say(routed.sentence)
    if ruling := overall(found.hypotheses):
        say(ruling.answer, "bold")


def _show_ladder(ladder: Ladder) -> None:
    say(ladder.conditions + " · instrument check" * ladder.instrument_check, "bold")
    if len(ladder.rungs) > 1:
        rows = [
            (
                rung.name,
                figure(rung.score),
                figure(rung.reliability),
                figure(rung.total_cost, ",.1f"),
                rung.step.figures if rung.step else "",
                "yes" * bool(rung.on_front),
            )
            for rung in ladder.rungs
        ]
        show_table(
            ("rung", "score", "pass^k", "total cost", "over the rung below", "front"), rows, figures=True
        )
    if ladder.modules:
        worth = [(f"{m.module} ({m.ablation})", m.score.figures, m.cost.figures) for m in ladder.modules]
        show_table(("g7 with and without", "score", "cost, as (a - b) / (a + b)"), worth, figures=True)
    if ladder.warning:
        say(ladder.warning, "yellow")
