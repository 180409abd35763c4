"""Reads a result, whatever its envelope and the shape of its table."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Result:
    rows: Sequence[Row] = ()
    next_page: int | None = None
    unread: int | None = None
    error: str | None = None


@lru_cache(maxsize=4096)
def read_result(text: str, nouns: tuple[tuple[str, str], ...]) -> Result:
    """`nouns` pairs each of the domain's with the model's own word."""
    objects = [_unwrapped(value) for line in text.splitlines() if (value := _object(line))]
    if not objects:
        return Result(error=text)
    whole = next((value for value in objects if "unread" in value), {})
    # Retrieval shows bare rows, one to a line.
    rows = _table(whole["rows"]) if "rows" in whole else [value for value in objects if value is not whole]
    words = dict(nouns)
    rows = sorted(rows, key=lambda row: row.get("position", 0))
    named = [{words.get(name, name): value for name, value in row.items()} for row in rows]
    return Result(named, whole.get("next_page"), whole.get("unread"), whole.get("error"))


def _object(line: str) -> Row | None:
    if line.startswith("{"):
        with suppress(ValueError):
            return dict(json.loads(line))
    return None


def _unwrapped(value: Row) -> Row:
    inner = next(iter(value.values()))
    return inner if len(value) == 1 and isinstance(inner, dict) else value


def _table(rows: Any) -> Sequence[Row]:
    if isinstance(rows, list):
        return rows
    if "columns" in rows:
        return [dict(zip(rows["columns"], values, strict=False)) for values in rows["values"]]
    return [dict(zip(rows, values, strict=False)) for values in zip(*rows.values(), strict=False)]
