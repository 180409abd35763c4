"""Finds the records in a tool's result, and the arguments of a tool, whatever their envelope."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from aerbench.core.environment import Arguments, Tool

Record = dict[str, Any]


def parsed(text: str) -> Any:
    """The JSON that ends a result, or None."""
    for candidate in (text, text.partition("\n")[2]):
        with suppress(ValueError, RecursionError):
            return json.loads(candidate)
    return None


def records_in(text: str) -> list[Record]:
    """The rows of its tables. A result that has none is one record."""
    value = parsed(text)
    while (
        isinstance(value, dict) and len(value) == 1 and isinstance(inner := next(iter(value.values())), dict)
    ):
        value = inner
    tables = list(_tables(value))
    return [row for table in tables for row in table] if tables or not isinstance(value, dict) else [value]


def _tables(value: Any) -> Iterator[list[Record]]:
    if isinstance(value, list) and all(isinstance(row, dict) for row in value):
        yield value
    elif (
        isinstance(value, dict) and len(value) > 1 and all(isinstance(each, list) for each in value.values())
    ):
        names, rows = list(value), list(zip(*value.values(), strict=False))
        first, *rest = value.values()
        if len(rest) == 1 and all(isinstance(row, list) for row in rest[0]):
            names, rows = list(map(str, first)), rest[0]
        yield [dict(zip(names, row, strict=False)) for row in rows]
    elif isinstance(value, dict):
        for inner in value.values():
            yield from _tables(inner)


def envelope_of(tool: Tool) -> str | None:
    """The one object in which some interfaces want all the arguments."""
    properties = tool.schema.get("properties", {})
    only = next(iter(properties)) if len(properties) == 1 else None
    return only if only and properties[only].get("type") == "object" else None


def parameters_of(tool: Tool) -> Mapping[str, Any]:
    """The schema inside any envelope."""
    schema: Mapping[str, Any] = (
        tool.schema["properties"][name] if (name := envelope_of(tool)) else tool.schema
    )
    return schema


def unwrapped(tool: Tool, arguments: Arguments) -> Arguments:
    inner = arguments.get(name) if (name := envelope_of(tool)) else arguments
    return inner if isinstance(inner, Mapping) else {}


def wrapped(tool: Tool, arguments: Arguments) -> Arguments:
    return {name: arguments} if (name := envelope_of(tool)) else arguments


def identity_of(tool: Tool, record: Record) -> Record:
    """The fields by which the tool can filter, which are taken to name the record."""
    return {
        name: record[name] for name in sorted(parameters_of(tool).get("properties", ())) if name in record
    }


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
