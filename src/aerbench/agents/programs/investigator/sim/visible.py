"""Finds the fields that the screen shows, by poking bytes and reading it."""

import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..fields import ORDERS, Field, flipped, with_bytes
from ..target import Run
from .game import Game
from .interface import READING

_RESERVED = frozenset({"plan", "checksum", "clamp", "print", "min", "max", "raw", "value", "data"})


def readings(run: Run) -> dict[str, int]:
    return {label: int(number) for label, number in READING.findall(run.stdout)}


def find_visible(game: Game) -> list[Field]:
    pokes = {place: game.view(flipped(game.start, place)) for place in game.unclaimed()}
    zeros = game.view(with_bytes(game.start, dict.fromkeys(pokes, 0)))
    shared = [zeros, game.view(with_bytes(game.start, dict.fromkeys(pokes, 0xFF))), game.interface.viewed]
    fields = []
    for label, value in readings(game.interface.viewed).items():
        places = [place for place, run in pokes.items() if readings(run)[label] != value]
        if not places:
            continue
        runs = [*(pokes[place] for place in places), *shared]
        if {readings(run)[label] for run in runs} == {0, 1}:
            runs += [game.view(flipped(game.start, places[0], mask)) for mask in (0x0F, 0x33, 0x55)]
        blank = Field(_name(label), places[0], len(places), label=label)
        for field in _encodings(blank, readings(zeros)[label]):
            if _explains(field, runs):
                fields.append(replace(field, evidence=tuple(run.number for run in runs)))
                break
    return fields


def _encodings(blank: Field, at_zero: int) -> Iterator[Field]:
    """What a field shows when its bytes are zero gives away its key or its bias."""
    for order in ORDERS:
        for signed in (False, True):
            yield replace(blank, order=order, signed=signed, bias=-at_zero)
            yield replace(blank, order=order, signed=signed, key=at_zero)
    for bit in range(8):
        yield replace(blank, bit=bit)


def _explains(field: Field, runs: Sequence[Run]) -> bool:
    return all(field.read(run.before) == readings(run)[field.label] for run in runs)


def _name(label: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", label.lower())
    usable = name.isidentifier() and not keyword.iskeyword(name) and name not in _RESERVED
    return name if usable else f"shown_{name}"
