"""Finds each variable that the screen shows, by matching its readings with the bytes of random states."""

import re
from collections.abc import Iterator, Sequence

from ..fields import ORDERS
from ..target import Stopped
from .bench import Bench
from .runtime import Variable

_READING = re.compile(r"^(\w[\w ]*): ([\d ]+)$", re.MULTILINE)
_NAMES = {"Registers": "regs", "Counter": "pc", "Memory": "ram"}
"""The manual's names, where they aren't the label's."""
_STATES = 32
"""So many that no spare bit follows a flag by chance."""


def shown_variables(bench: Bench) -> Iterator[Variable]:
    runs = [bench.show(bench.file({})) for _ in range(_STATES)]
    files = [run.before for run in runs]
    screens = [dict(_READING.findall(run.stdout)) for run in runs]
    for label in screens[0]:
        columns = list(zip(*(map(int, screen[label].split()) for screen in screens), strict=True))
        first, *rest = (_place(label, files, column) for column in columns[:2])
        yield first._replace(
            name=_NAMES.get(label, label.lower().replace(" ", "_")),
            label=label,
            items=len(columns) if rest else 0,
            stride=rest[0].offset - first.offset if rest else first.stride,
            evidence=tuple(run.number for run in runs[:4]),
        )


def _place(label: str, files: Sequence[bytes], values: Sequence[int]) -> Variable:
    for plain in _places(len(files[0]), max(values).bit_length()):
        raw = plain.read(files[0])
        for variable in (
            plain._replace(key=raw ^ values[0]),
            plain._replace(bias=(raw - values[0]) & plain.top),
        ):
            if all(variable.read(file) == value for file, value in zip(files, values, strict=True)):
                return variable
    raise Stopped(f"no bytes explain {label}")


def _places(length: int, width: int) -> Iterator[Variable]:
    if width > 8:
        return (Variable("", offset, order=order) for offset in range(length - 1) for order in ORDERS)
    return (Variable("", offset, width, low) for offset in range(length) for low in range(9 - width))
