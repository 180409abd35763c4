"""`aer stats`."""

import math
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.stats.estimates import Comparison, Estimate, compare_all, count_losses, estimate
from aerbench.stats.tables.columns import Columns, check_named
from aerbench.stats.tables.files import read_sheet
from aerbench.stats.tables.results import Arm, Results, sort_results
from aerbench.stats.tables.sheet import listed, quoted

MOST_ARMS = 50

_FOUND_BY_NAME = Columns()


@dataclass(frozen=True)
class Table:
    """A file of results or a run's folder, the one arm to take from it, and its full score."""

    path: str | PathLike[str]
    arm: str | None = None
    scale: float | None = None


@dataclass(frozen=True)
class ArmFigures:
    arm: str
    rank: int | None
    estimate: Estimate
    unscored: dict[str, int]
    """The rows without a score, by their outcome."""


@dataclass(frozen=True)
class Analysis:
    arms: tuple[ArmFigures, ...]
    comparisons: dict[tuple[str, str], Comparison]
    columns: dict[str, Columns]
    """How each file was read."""
    notes: tuple[str, ...]


def analyse(
    table: Table | str | PathLike[str],
    against: Table | str | PathLike[str] | None = None,
    *,
    columns: Columns = _FOUND_BY_NAME,
    pass_at: float = 1.0,
    confidence: float = 0.95,
    encoding: str = "utf-8",
) -> Analysis:
    """Each arm of `table` and every pair of them, or its one arm against the one arm of `against`."""
    tables = [
        each if isinstance(each, Table) else Table(each) for each in (table, against) if each is not None
    ]
    _check_marks(tables, pass_at)
    sheets = [read_sheet(Path(each.path), columns, encoding) for each in tables]
    check_named(sheets, columns)
    results = [sort_results(sheet, columns, each.scale) for sheet, each in zip(sheets, tables, strict=True)]
    arms = _chosen(results[0], tables[0].arm) if against is None else _opponents(results, tables)
    clusters = results[-1].clusters | results[0].clusters
    found = {
        name: estimate(
            arm.trials, clusters=clusters, pass_at=pass_at, solved=arm.solved, confidence=confidence
        )
        for name, arm in arms.items()
    }
    # As in a run's verdicts, the higher of two comes first, unless the caller set one against the other.
    order = sorted(arms, key=lambda name: -(found[name].mean or 0)) if against is None else arms
    family = compare_all(
        {name: arms[name].trials for name in order}, clusters=clusters, confidence=confidence
    )
    losses = count_losses(family)
    figures = [
        ArmFigures(name, 1 + losses[name] if found[name].tasks else None, found[name], dict(arm.unscored))
        for name, arm in arms.items()
    ]
    notes = tuple(dict.fromkeys(note for each in results for note in each.notes))
    return Analysis(tuple(figures), family, {str(each.path): each.columns for each in results}, notes)


def _check_marks(tables: list[Table], pass_at: float) -> None:
    if not 0 < pass_at <= 1:
        raise InputError(f"--pass-at is {pass_at:g}. Give a share of the full score, above 0 and at most 1.")
    for table in tables:
        if table.scale is not None and not 0 < table.scale < math.inf:
            raise InputError(
                f"no score is out of {table.scale:g}. Give the full score, as in --full-score 100."
            )


def _chosen(results: Results, name: str | None) -> dict[str, Arm]:
    if name is None:
        if len(results.arms) > MOST_ARMS:
            raise InputError(
                f"{results.path} has {len(results.arms)} arms, and at most {MOST_ARMS} are compared. "
                "Choose one with --arm, or another column with --arm-column."
            )
        return results.arms
    if name not in results.arms:
        raise InputError(
            f"{results.path} has no arm {quoted(name)}. Choose from {listed(list(results.arms))}."
        )
    return {name: results.arms[name]}


def _only(results: Results, name: str | None, flag: str) -> tuple[str, Arm]:
    if name is None and len(results.arms) > 1:
        raise InputError(f"{results.path} has the arms {listed(list(results.arms))}. Choose one with {flag}.")
    return next(iter(_chosen(results, name).items()))


def _opponents(results: list[Results], tables: list[Table]) -> dict[str, Arm]:
    name, first = _only(results[0], tables[0].arm, "--arm")
    other, second = _only(results[1], tables[1].arm, "--against-arm")
    if not any(scores and second.trials.get(task) for task, scores in first.trials.items()):
        raise InputError(
            f"{results[0].path} ({listed(list(first.trials), 3)}) and {results[1].path} "
            f"({listed(list(second.trials), 3)}) have scores for no task in common. "
            "Run both on the same tasks, or name the column that matches with --task-column."
        )
    if name == other:
        name, other = (str(each.path) for each in results)
    return {name: first, other if other != name else f"{other} (again)": second}
