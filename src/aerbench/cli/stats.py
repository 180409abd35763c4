from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aerbench.cli.options import AsJson, print_json

if TYPE_CHECKING:
    from aerbench.api.analysing import Analysis, ArmFigures
    from aerbench.stats.estimates import Comparison

_PAIRING = "Run both in one command, or with one secret."
_MOST_K_SHOWN = 10


def command(
    table: Annotated[
        Path,
        Argument(metavar="TABLE", help="CSV, TSV, JSON Lines or JSON; a run's folder; or Inspect's logs."),
    ],
    against: Annotated[Path | None, Option(metavar="TABLE", help="Compare with this, task by task.")] = None,
    arm: Annotated[str | None, Option(metavar="NAME", help="Take only this arm of TABLE.")] = None,
    against_arm: Annotated[
        str | None, Option(metavar="NAME", help="Compare with this arm, of --against or else of TABLE.")
    ] = None,
    pass_at: Annotated[float, Option(metavar="X", help="The share of the full score that passes.")] = 1.0,
    confidence: Annotated[float, Option(metavar="X", help="The level of intervals and verdicts.")] = 0.95,
    full_score: Annotated[
        float | None, Option(metavar="X", help="The full score, such as 100.  [default: 1]")
    ] = None,
    against_full_score: Annotated[
        float | None, Option(metavar="X", help="The full score in --against.  [default: --full-score]")
    ] = None,
    task_column: Annotated[str | None, Option(metavar="NAME", help="The column that names the task.")] = None,
    score_column: Annotated[str | None, Option(metavar="NAME", help="The column of scores.")] = None,
    arm_column: Annotated[
        list[str] | None, Option(metavar="NAME", help="The column that names the arm. May be repeated.")
    ] = None,
    trial_column: Annotated[
        list[str] | None, Option(metavar="NAME", help="The column that names the trial. May be repeated.")
    ] = None,
    cluster_column: Annotated[
        str | None, Option(metavar="NAME", help="The column that groups related tasks.")
    ] = None,
    encoding: Annotated[str, Option(metavar="NAME", help="Such as utf-16 or cp1252.")] = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Intervals, pass^k and comparisons for any benchmark's results."""
    from aerbench.api.analysing import Table, analyse
    from aerbench.stats.tables.columns import Columns

    paired = against is not None or against_arm is not None
    analysis = analyse(
        Table(table, arm, full_score),
        Table(against or table, against_arm, full_score if against_full_score is None else against_full_score)
        if paired
        else None,
        columns=Columns(
            task_column, score_column, tuple(arm_column or ()), tuple(trial_column or ()), cluster_column
        ),
        pass_at=pass_at,
        confidence=confidence,
        encoding=encoding,
    )
    if as_json:
        print_json(
            {
                **_headline(analysis, paired),
                "confidence": confidence,
                "pass_at": pass_at,
                **_details(analysis),
            }
        )
    else:
        _show_arms(analysis, f"{confidence * 100:g}% interval", pass_at)
        _show_comparisons(analysis, f"{confidence * 100:g}% interval", confidence)
        _show_reading(analysis)


def _headline(analysis: "Analysis", paired: bool) -> dict[str, object]:
    """TABLE's own figures. Several arms have no one figure, so there each is null."""
    figures = _arm_fields(analysis.arms[0])
    del figures["rank"]
    if not paired:
        return figures if len(analysis.arms) == 1 else dict.fromkeys(figures)
    (comparison,) = analysis.comparisons.values()
    return figures | _comparison_fields(comparison)


def _details(analysis: "Analysis") -> dict[str, object]:
    return {
        "arms": [_arm_fields(arm) for arm in analysis.arms],
        "comparisons": [
            {"first": first, "second": second, **_comparison_fields(comparison)}
            for (first, second), comparison in analysis.comparisons.items()
        ],
        "columns": analysis.columns,
        "notes": analysis.notes,
    }


def _arm_fields(arm: "ArmFigures") -> dict[str, object]:
    unscored = {"unscored": sum(arm.unscored.values()), "unscored_outcomes": arm.unscored}
    return {"arm": arm.arm, "rank": arm.rank, **asdict(arm.estimate), **unscored}


def _comparison_fields(comparison: "Comparison") -> dict[str, object]:
    renamed = {"tasks": "paired_tasks", "unpaired": "unpaired_tasks", "interval": "difference_interval"}
    return {renamed.get(name, name): value for name, value in asdict(comparison).items()}


def _figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def _range(interval: tuple[float, float] | None, form: str = ".3f") -> str:
    return "-" if interval is None else " to ".join(format(end, form) for end in interval)


def _show_arms(analysis: "Analysis", interval: str, pass_at: float) -> None:
    from aerbench.report.terminal import say, show_table

    arms = sorted(analysis.arms, key=lambda arm: (arm.rank is None, arm.rank, -(arm.estimate.mean or 0)))
    rows, rates = [], []
    ks = range(1, min(_MOST_K_SHOWN, max(len(arm.estimate.pass_k) for arm in arms)) + 1)
    for arm in arms:
        found = arm.estimate
        figures = (_figure(found.mean), _figure(found.stderr, ".4f"), _range(found.interval))
        rows.append((arm.arm, _figure(arm.rank, "d"), f"{found.tasks:,}", f"{found.episodes:,}", *figures))
        rates.append((f"{arm.arm} pass^k", *(_figure(found.pass_k.get(k)) for k in ks)))
        rates.append((f"{arm.arm} pass@k", *(_figure(found.pass_at_k.get(k)) for k in ks)))
    show_table(("arm", "rank", "tasks", "episodes", "mean", "stderr", interval), rows, figures=True)
    show_table(
        ("passing" if pass_at == 1 else f"passing at {pass_at:g}", *(f"k={k}" for k in ks)),
        rates,
        figures=True,
    )
    for arm in arms:
        if count := sum(arm.unscored.values()):
            causes = ", ".join(f"{number} {outcome}" for outcome, number in arm.unscored.items())
            detail = "" if set(arm.unscored) == {"no score"} else f" ({causes})"
            say(f"{arm.arm}: {count} row{'s' * (count > 1)} with no score{detail}, in no figure.", "yellow")


def _show_comparisons(analysis: "Analysis", interval: str, confidence: float) -> None:
    from aerbench.report.terminal import say
    from aerbench.stats.planning import fewest_tasks

    fewest = fewest_tasks(1 - confidence)
    corrected = "Holm-corrected " * (len(analysis.comparisons) > 1)
    for (first, second), found in analysis.comparisons.items():
        if found.difference is None:
            say(f"{first} against {second}: no scored task in common. {_PAIRING}", "yellow")
            continue
        limit = "" if found.rules_out is None else f"; one above {found.rules_out:.3f} is ruled out"
        if found.tasks < fewest and found.rules_out is not None:
            limit = f", since a verdict takes at least {fewest} tasks"
        unpaired = f" ({found.unpaired:,} more scored in one arm only)" if found.unpaired else ""
        say(f"{first} against {second}: {found.verdict}{limit}.", "bold")
        say(
            f"  {found.difference:+.3f}, {interval} {_range(found.interval, '+.3f')}, {corrected}"
            f"p = {found.adjusted_p:.2g}, on {found.tasks:,} task{'s' * (found.tasks > 1)}{unpaired}."
        )


def _show_reading(analysis: "Analysis") -> None:
    from aerbench.report.terminal import say

    for note in analysis.notes:
        say(note, "yellow")
    for path, columns in analysis.columns.items():
        say(f"Columns read from {path}: {', '.join(columns.names)}.", "dim")
