"""Inspect's logs as a table, through its own reader."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from aerbench.core.errors import InputError
from aerbench.core.extras import require_extra
from aerbench.stats.tables.columns import Columns
from aerbench.stats.tables.sheet import Row, Sheet, listed

_OPENS_AS_A_LOG = re.compile(rb'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_LETTERS = {"C": "1", "I": "0", "P": "0.5", "N": "0"}
_OWN_COLUMNS = ("task", "arm", "trial", "outcome")


def logs_at(path: Path) -> list[Path]:
    """The file, if it is a log, or those in the folder."""
    return [each for each in (sorted(path.iterdir()) if path.is_dir() else [path]) if _is_log(each)]


def _is_log(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() not in (".eval", ".json"):
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == ".eval" or bool(_OPENS_AS_A_LOG.match(file.read(200)))


def read_logs(path: Path, files: Sequence[Path], named: Columns) -> Sheet:
    """An arm is a model, with whatever else sets the logs apart. Each epoch of each log is a trial."""
    require_extra("inspect", "reading Inspect's logs")
    logs = [(file, *_read(file)) for file in files]
    arms = _arms([header.eval for _, header, _ in logs])
    several = len({header.eval.task for _, header, _ in logs}) > 1
    rows: dict[object, Row] = {}
    notes = []
    # A retry has its first attempt's `task_id`, and a later name, so its samples take the place of that one's.
    for (file, header, samples), arm in zip(logs, arms, strict=True):
        spec = header.eval
        if header.status != "success" and spec.task_id not in (
            h.eval.task_id for _, h, _ in logs if h.status == "success"
        ):
            notes.append(f"{file}: its status is {header.status}, so it may lack samples.")
        for sample in samples:
            scores = {} if sample.error else dict(_scores(sample.scores or {}))
            cells = {
                "task": f"{spec.task}/{sample.id}" if several else str(sample.id),
                "arm": arm,
                "trial": f"{spec.task_id}/{sample.epoch}",
                "outcome": "error" if sample.error else "",
            }
            place = f"sample {sample.id}, epoch {sample.epoch}" + f" of {file.name}" * (file != path)
            rows[spec.task_id, sample.id, sample.epoch] = Row(place, {**scores, **cells})
    return _with_score(path, list(rows.values()), named, tuple(notes))


def _read(file: Path) -> tuple[Any, Any]:
    from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries

    kind: Any = file.suffix.lower().removeprefix(".")
    try:
        header = read_eval_log(str(file.absolute()), header_only=True, format=kind)
        return header, read_eval_log_sample_summaries(str(file.absolute()), format=kind)
    except Exception as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(
            f"{file} can't be read as Inspect's log ({reason}). Remove it, or write it again."
        ) from None


def _arms(specs: Sequence[Any]) -> list[str]:
    def settings(spec: Any) -> dict[str, object]:
        decoding = spec.model_generate_config.model_dump(exclude_none=True)
        # A secret chooses tasks, not an arm, and a name is printed.
        arguments = {
            name: value for name, value in spec.task_args_passed.items() if name not in ("secret", "out")
        }
        return {"task": spec.task, "solver": spec.solver, **decoding, **(spec.solver_args or {}), **arguments}

    each = [settings(spec) for spec in specs]
    names = dict.fromkeys(name for some in each for name in some)
    varied = [name for name in names if len({json.dumps(some.get(name), default=str) for some in each}) > 1]
    return [
        " ".join([spec.model, *(f"{name}={some[name]}" for name in varied if some.get(name) is not None)])
        for spec, some in zip(specs, each, strict=True)
    ]


def _scores(scores: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for scorer, score in scores.items():
        values = score.value if isinstance(score.value, Mapping) else {"": score.value}
        for name, value in values.items():
            is_unscored = value is None or (isinstance(value, float) and math.isnan(value))
            yield f"{scorer}.{name}".rstrip("."), "" if is_unscored else _LETTERS.get(str(value), str(value))


def _with_score(path: Path, rows: list[Row], named: Columns, notes: tuple[str, ...]) -> Sheet:
    scorers = list(dict.fromkeys(name for row in rows for name in row.cells if name not in _OWN_COLUMNS))
    if not scorers:
        failed = notes or any(row["outcome"] for row in rows)
        remedy = (
            "The eval failed: `inspect view` has its error." if failed else "Score it with `inspect score`."
        )
        raise InputError(f"{path}: no sample has a score. {remedy}")
    if len(scorers) > 1:
        if named.score is None:
            raise InputError(f"{path} has the scores {listed(scorers)}. Choose one with --score-column.")
    else:
        rows = [Row(row.place, {**row.cells, "score": row[scorers[0]]}) for row in rows]
        scorers = ["score", *([] if named.score is None else scorers)]
    return Sheet(path, (*_OWN_COLUMNS, *dict.fromkeys(scorers)), rows, notes)
