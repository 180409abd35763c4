"""`results.csv`: a row for each episode. An empty cell is "not measured"."""

import csv
import io
from collections.abc import Sequence

from aerbench.lab.job import Episode

RESULTS = "results.csv"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_COSTS = ("actions", "tokens", "cached_tokens", "cost", "seconds", "cpu_seconds")


def results_table(episodes: Sequence[Episode]) -> bytes:
    scored = [episode.scores for episode in episodes if episode.scores]
    names = dict.fromkeys(name for scores in scored for name in scores.scores)
    measures = dict.fromkeys(name for scores in scored for name in scores.measures)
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
        *measures,
    ]
    text = io.StringIO()
    table = csv.DictWriter(text, columns, lineterminator="\n")
    table.writeheader()
    table.writerows({name: _as_text(cell) for name, cell in _row(episode).items()} for episode in episodes)
    return text.getvalue().encode()


def _row(episode: Episode) -> dict[str, object]:
    row: dict[str, object] = {"episode": episode.id, "task": episode.task, "arm": episode.arm}
    row |= {"trial": episode.trial, "outcome": episode.outcome, "resumed": int(episode.resumed)}
    row |= {"sandbox": episode.sandbox, "isolated": int(episode.isolated)}
    if episode.spent:
        row |= vars(episode.spent)
    if scores := episode.scores:
        row |= {"score": scores.score, **scores.scores, "solved": int(scores.solved), **scores.measures}
    return row


def _as_text(cell: object) -> object:
    """Keeps a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
