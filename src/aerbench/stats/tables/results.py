"""Sorts a table's rows into arms, tasks and trials."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.stats.tables.columns import Columns, choose, is_own
from aerbench.stats.tables.scores import read_score
from aerbench.stats.tables.sheet import Row, Sheet, quoted

_SUMMARIES = frozenset(("total", "totals", "grand total", "sum", "mean", "average", "avg", "overall"))


@dataclass(frozen=True)
class Arm:
    trials: dict[str, list[float]] = field(default_factory=dict)
    solved: dict[str, list[float]] = field(default_factory=dict)
    """The suite's own mark for each of those trials, in a run's table."""
    unscored: Counter[str] = field(default_factory=Counter)
    """The rows without a score, by their outcome."""


@dataclass(frozen=True)
class Results:
    path: Path
    columns: Columns
    arms: dict[str, Arm]
    clusters: dict[str, str]
    notes: tuple[str, ...]


def sort_results(sheet: Sheet, named: Columns, scale: float | None) -> Results:
    """A table with no arm column has one arm, named after its file."""
    columns = choose(sheet, named)
    assert columns.task is not None
    assert columns.score is not None
    rows, notes = _without_summaries(sheet, columns.task)
    full = scale or (100.0 if "%" in columns.score else 1.0)
    arms: dict[str, Arm] = {}
    seen: dict[tuple[str, ...], Row] = {}
    is_marked = is_own(sheet) and columns.score == "score" and "solved" in sheet.columns
    controls: dict[str, None] = {}
    for row in rows:
        task = _label(sheet, row, columns.task)
        name = " / ".join(_label(sheet, row, column) for column in columns.arm) or sheet.path.name
        arm = arms.get(name) or arms.setdefault(name, Arm())
        scores = arm.trials.setdefault(task, [])
        if (score := _score(sheet, row, columns.score, full)) is None:
            arm.unscored[(columns.score != "outcome" and row["outcome"]) or "no score"] += 1
            continue
        scores.append(score)
        if is_marked:
            arm.solved.setdefault(task, []).append(_score(sheet, row, "solved", 1) or 0)
        if _score(sheet, row, "instrument_check", 1):
            controls[name] = None
        if any(trial := [row[column] for column in columns.trial]):
            _check_new(sheet, row, seen.setdefault((name, task, *trial), row), task)
    if controls:
        notes.append(f"With no real model, so an instrument check: {', '.join(controls)}.")
    notes += _check_scores(sheet, columns.score, arms, full)
    notes += _look_alikes(sheet, "arms", arms)
    notes += _look_alikes(sheet, "tasks", (task for arm in arms.values() for task in arm.trials))
    clusters = _clusters(sheet, rows, columns.task, columns.cluster) if columns.cluster else {}
    return Results(sheet.path, columns, arms, clusters, (*sheet.notes, *notes))


def _without_summaries(sheet: Sheet, task: str) -> tuple[list[Row], list[str]]:
    """Spreadsheets end with a row of totals, which is no task."""
    rows, notes = list(sheet.rows), []
    while rows:
        label = rows[-1][task] or next(filter(None, rows[-1].cells.values()), "")
        if label.casefold().rstrip(":") not in _SUMMARIES or not _stands_apart(rows, task):
            break
        notes.append(f"{sheet.path}, {rows.pop().place}: left out the summary row {quoted(label)}.")
    return rows, notes


def _stands_apart(rows: list[Row], task: str) -> bool:
    """A task that is really named `sum` has its other trials or arms in other rows."""
    return not rows[-1][task] or sum(row[task] == rows[-1][task] for row in rows) == 1


def _label(sheet: Sheet, row: Row, column: str) -> str:
    if not row[column]:
        raise sheet.error(row, f"nothing under {quoted(column)}. Fill it in, or remove the row.")
    return unicodedata.normalize("NFC", row[column])


def _score(sheet: Sheet, row: Row, column: str, scale: float) -> float | None:
    try:
        return read_score(row[column], scale)
    except ValueError as error:
        raise sheet.error(row, str(error)) from None


def _check_new(sheet: Sheet, row: Row, first: Row, task: str) -> None:
    if first is not row:
        raise sheet.error(
            row,
            f"this trial of task {quoted(task)} is in {first.place} too. Remove one, "
            "or name the column that sets them apart with --arm-column or --trial-column.",
        )


def _check_scores(sheet: Sheet, column: str, arms: dict[str, Arm], scale: float) -> list[str]:
    scores = [score for arm in arms.values() for trials in arm.trials.values() for score in trials]
    if not scores:
        raise InputError(
            f"{sheet.path}: no row has a score under {quoted(column)}. Fill it in, or use --score-column."
        )
    if scale > 1 and 0 < max(scores) <= 1 / scale:
        return [
            f"{sheet.path}: scores were read as out of {scale:g}, yet none is above 1. Check --full-score."
        ]
    return []


def _look_alikes(sheet: Sheet, kind: str, labels: Iterable[str]) -> list[str]:
    """They aren't merged, since ids may differ in case alone."""
    spellings: dict[str, str] = {}
    for label in labels:
        first = spellings.setdefault(unicodedata.normalize("NFKC", label).casefold().rstrip("."), label)
        if first != label:
            pair = f"{quoted(first)} and {quoted(label)}"
            return [f"{sheet.path}: {pair} were read as two {kind}. If they are one, spell them alike."]
    return []


def _clusters(sheet: Sheet, rows: list[Row], task_column: str, column: str) -> dict[str, str]:
    clusters: dict[str, str] = {}
    for row in rows:
        task = _label(sheet, row, task_column)
        if row[column] and clusters.setdefault(task, row[column]) != row[column]:
            both = f"{quoted(clusters[task])} and {quoted(row[column])}"
            raise sheet.error(
                row, f"task {quoted(task)} is in the clusters {both}. Give each task one cluster."
            )
    return clusters
