"""Finds, in traces, what sets the items that led to success apart from those that were shown beside them."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from aerbench.lab.evolution.traces import SHOWN, Step, Trace

_LEAST_VARIANCE = 2.0
_MOST_VALUES = 5
_NAME = re.compile(r"[A-Za-z_]\w{0,40}")

Row = Mapping[str, Any]


@dataclass(frozen=True, order=True)
class Habit:
    kind: Literal["word", "place", "argument"]
    """A word in a field of the item; the half of the list that it was in; a number that it was fetched with."""
    name: str
    value: str


def habits_in(traces: Sequence[Trace]) -> dict[Habit, float]:
    """Each with how far it is from chance, in standard errors."""
    picks = [pick for trace in traces if trace.score > 0.5 for pick in _picks(trace.steps)]
    numbers: dict[str, set[int]] = defaultdict(set)
    for step in (step for trace in traces for step in trace.steps):
        for name, value in step.arguments.items():
            if type(value) is int and _NAME.fullmatch(name):
                numbers[name].add(value)
    seen: dict[Habit, list[tuple[bool, float]]] = defaultdict(list)
    for rows, place, step in picks:
        marks = [set(_marks(row, at, len(rows))) for at, row in enumerate(rows)]
        for habit in set().union(*marks):
            seen[habit].append((habit in marks[place], sum(habit in each for each in marks) / len(rows)))
        for name in step.arguments.keys() & numbers.keys():
            for value in numbers[name] if len(numbers[name]) <= _MOST_VALUES else ():
                seen[Habit("argument", name, str(value))].append(
                    (step.arguments[name] == value, 1 / len(numbers[name]))
                )
    found, twins = {}, set()
    for habit, counts in sorted(seen.items()):
        variance = sum(chance * (1 - chance) for _, chance in counts)
        if variance >= _LEAST_VARIANCE and tuple(counts) not in twins:
            twins.add(tuple(counts))
            found[habit] = sum(had - chance for had, chance in counts) / math.sqrt(variance)
    return found


def _picks(steps: Sequence[Step]) -> Iterator[tuple[Sequence[Row], int, Step]]:
    """Of each list, the item that was taken up last, since a search ends when it finds."""
    for at, step in enumerate(steps):
        rows = [] if step.tool == SHOWN else _rows(step.result)
        taken = [
            (place, later)
            for later in steps[at + 1 :]
            for place, row in enumerate(rows)
            if any(isinstance(value, str) and value in row.values() for value in later.arguments.values())
        ]
        if taken and len(rows) > 1:
            yield rows, *taken[-1]


def _rows(text: str) -> Sequence[Row]:
    try:
        result = json.loads(text)
    except (ValueError, RecursionError):
        return []
    lists = (
        [value for value in result.values() if isinstance(value, list)] if isinstance(result, dict) else []
    )
    return next((rows for rows in lists if all(isinstance(row, dict) for row in rows)), [])


def _marks(row: Row, place: int, rows: int) -> Iterator[Habit]:
    yield Habit("place", "half", "first" if 2 * place < rows else "second")
    for name, value in row.items():
        if isinstance(value, str) and _NAME.fullmatch(name):
            yield from (Habit("word", name, word) for word in re.findall(r"[A-Za-z]{3,30}", value))
