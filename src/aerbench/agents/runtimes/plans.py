"""Finds the list of calls in a reply that may also hold prose, fences and slips of form."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from aerbench.core.model import Message, ToolCall

_NAMES = ("tool", "name", "function")
_ARGUMENTS = ("arguments", "args", "parameters", "input")
_START = re.compile(r'\[(?=\s*\{)|\{(?=\s*")')
_MOST_STARTS = 5_000
"""Each failed attempt may read the rest of the reply."""


def read_plan(reply: Message) -> list[ToolCall]:
    """The last whole list, since drafts come first. Failing that, every whole call, as in a list that was cut."""
    if reply.calls:
        return list(reply.calls)
    values = list(_values(reply.text))
    lists = [calls for value in values if not _call(value) and (calls := _calls(value))]
    return lists[-1] if lists else _calls(values)


def _values(text: str) -> Iterator[object]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in islice(_START.finditer(text), _MOST_STARTS):
        if start.start() >= end:
            try:
                value, end = decoder.raw_decode(text, start.start())
            except (ValueError, RecursionError):
                continue
            yield value


def _calls(value: object) -> list[ToolCall]:
    if isinstance(value, dict):
        value = next((each for each in value.values() if isinstance(each, list)), None)
    return [call for each in value if (call := _call(each))] if isinstance(value, list) else []


def _call(step: object) -> ToolCall | None:
    if not isinstance(step, dict):
        return None
    name = next((step[key] for key in _NAMES if isinstance(step.get(key), str)), None)
    arguments = next((step[key] for key in _ARGUMENTS if key in step), None) or {}
    if name is None:
        return None
    return ToolCall("", name, arguments if isinstance(arguments, str) else json.dumps(arguments))
