"""`results.csv`: a row for each episode. An empty cell is "not measured"."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

from aerbench.core.files import write_durably
from aerbench.lab.job import Episode

RESULTS = "results.csv"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_COSTS = ("actions", "tokens", "cached_tokens", "cost", "seconds", "cpu_seconds")
_MARKS = ("cluster", "instrument_check")
"""Columns only where an episode has one."""


def results_table(episodes: Sequence[Episode]) -> bytes:
    return b"".join(_lines(episodes))


def write_results(run: Path, episodes: Sequence[Episode]) -> None:
    write_durably(run / RESULTS, _lines(episodes))


def _lines(episodes: Sequence[Episode]) -> Iterator[bytes]:
    names: dict[str, object] = {}
    measures: dict[str, object] = {}
    marks: set[str] = set()
    for episode in episodes:
        marks.update(name for name in _MARKS if getattr(episode, name))
        if episode.scores:
            names.update(episode.scores.scores)
            measures.update(episode.scores.measures)
    columns = [
        "episode",
        "task",
        "arm",
        "trial",
        "outcome",
        "score",
        *names,
        *_COSTS,
        "solved",
        "resumed",
        "sandbox",
        "isolated",
        *sorted(marks),
        *measures,
    ]
    text = io.StringIO()
    table = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    table.writeheader()
    for episode in episodes:
        yield text.getvalue().encode()
        text.seek(0)
        text.truncate()
        table.writerow({name: _as_text(cell) for name, cell in _row(episode).items()})
    yield text.getvalue().encode()


def _row(episode: Episode) -> dict[str, object]:
    row: dict[str, object] = {"episode": episode.id, "task": episode.task, "arm": episode.arm}
    row |= {"trial": episode.trial, "outcome": episode.outcome, "resumed": int(episode.resumed)}
    row |= {"sandbox": episode.sandbox, "isolated": int(episode.isolated)}
    row |= {"cluster": episode.cluster, "instrument_check": int(episode.instrument_check)}
    if episode.spent:
        row |= vars(episode.spent)
    if scores := episode.scores:
        row |= {"score": scores.score, **scores.scores, "solved": int(scores.solved), **scores.measures}
    return row


def _as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
