"""JSON Lines, and the shapes that a table takes in JSON. Nested fields become columns such as `info.reward`."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from aerbench.core.errors import InputError
from aerbench.core.json_text import has_more_values
from aerbench.stats.tables.columns import Columns, roles_named
from aerbench.stats.tables.sheet import MOST_CELLS, MOST_ROWS, Row, Sheet, listed, require_room

_VALUE_START = re.compile(r"[^\s,\ufeff]")
_DEEPEST_FIELD = 4
_LONGEST_FIELD = 200
"""Each field within another repeats its name."""


def read_json(path: Path, text: str) -> Sheet:
    if has_more_values(text.encode(errors="replace"), MOST_CELLS):
        raise InputError(f"{path} has over {MOST_CELLS:,} keys and values. Keep only those that are needed.")
    values = list(islice(_values(path, text), MOST_ROWS + 1))
    if len(values) == 1:
        word, numbered = "record", list(islice(enumerate(_records(path, values[0][1]), 1), MOST_ROWS + 1))
    else:
        word, numbered = "line", values
    require_room(path, len(numbered), 0)
    records = ((f"{word} {number}", record) for number, record in numbered)
    rows = []
    for place, record in records:
        if not isinstance(record, dict):
            raise InputError(f'{path}, {place}: not an object. Write each as {{"task": "a", "score": 1}}.')
        rows.append(Row(place, dict(_cells(record))))
    return Sheet(path, tuple(dict.fromkeys(name for row in rows for name in row.cells)), rows)


def _values(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with its line. Numbers stay as they were written."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    line, counted, end = 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
            raise InputError(f"{path}, line {error.lineno}: {cause}. Mend or remove it.") from None
        except RecursionError:
            raise InputError(
                f"{path}, line {line}: nested too deeply. Give a flat list of results."
            ) from None
        yield line, value


def _records(path: Path, document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return _from_list(document) if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _from_list([document["columns"], *document["data"]])
    if roles_named(list(document), Columns()) == 2:
        return _from_columns(path, document)
    return _wrapped(path, document) or _from_tasks(document)


def _from_list(items: list[Any]) -> list[Any]:
    """A list of objects, or a list of lists under a header."""
    if items and all(isinstance(item, list) and len(item) == len(items[0]) for item in items):
        return [dict(zip(map(str, items[0]), item, strict=True)) for item in items[1:]]
    return items


def _from_columns(path: Path, document: dict[str, Any]) -> list[Any]:
    """An object of columns, as pandas writes it, or else a lone record."""
    if all(isinstance(column, dict) for column in document.values()):
        indices = dict.fromkeys(index for column in document.values() for index in column)
        require_room(path, len(indices), len(indices) * len(document))
        return [{name: column.get(index) for name, column in document.items()} for index in indices]
    if not all(isinstance(column, list) for column in document.values()):
        return [document]
    if len({len(column) for column in document.values()}) > 1:
        raise InputError(f"{path}: its columns differ in length. Write null where there is no value.")
    return [dict(zip(document, cells, strict=True)) for cells in zip(*document.values(), strict=True)]


def _wrapped(path: Path, document: dict[str, Any]) -> list[Any]:
    """The one list of results within an object, as in {"config": ..., "results": [...]}."""
    lists = dict(_lists_of_objects(document))
    telling = {name: roles_named([*dict(_cells(items[0]))], Columns()) for name, items in lists.items()}
    most = max(telling.values(), default=0)
    best = [name for name in lists if telling[name] == most]
    if len(best) > 1:
        raise InputError(
            f"{path} holds several lists: {listed(best)}. Join them in one, with an arm in each record."
        )
    return lists[best[0]] if best else []


def _lists_of_objects(document: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for name, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + name, value
        elif isinstance(value, dict) and _may_enter(prefix, name):
            yield from _lists_of_objects(value, f"{prefix}{name}.")


def _from_tasks(document: dict[str, Any]) -> list[Any]:
    """An object from each task to its score, its trials' scores or its record."""
    return [
        _with_task(task, trial) if isinstance(trial, dict) else {"task": task, "score": trial}
        for task, value in document.items()
        for trial in ((value or [None]) if isinstance(value, list) else [value])
    ]


def _with_task(task: str, record: dict[str, Any]) -> dict[str, Any]:
    return record if roles_named(list(record), Columns()) == 2 else {"task": task, **record}


def _may_enter(prefix: str, name: str) -> bool:
    return prefix.count(".") < _DEEPEST_FIELD and len(prefix) + len(name) <= _LONGEST_FIELD


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict) and _may_enter(prefix, name):
            yield from _cells(value, f"{prefix}{name}.")
        elif isinstance(value, dict | list):
            yield prefix + name, "[...]"
        else:
            yield prefix + name, "" if value is None else str(value).strip()
