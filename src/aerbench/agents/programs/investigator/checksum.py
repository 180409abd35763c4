"""Finds the header, and a checksum that is linear over the integers or over bits, one byte at a time."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from random import Random

from .fields import ORDERS, Field, flipped, with_bytes, with_values
from .target import Run, Stopped, Target

_WORD = re.compile(r"\b[0-9a-f]{4}\b")
_MODULUS = 1 << 16


@dataclass(frozen=True)
class Checksum:
    field: Field
    rotates: bool
    """Whether bytes are rotated by their weights and xored, or multiplied by them and added."""
    weights: Mapping[int, int]
    start: int = 0

    def of(self, file: bytes) -> int:
        total = self.start
        for place, weight in self.weights.items():
            total = total ^ _rotated(file[place], weight) if self.rotates else total + file[place] * weight
        return total % _MODULUS

    def sign(self, file: bytes) -> bytes:
        return with_values(file, [self.field], {self.field.name: self.of(file)})

    def definition(self) -> str:
        """`checksum_of`, in the part of Python that a specification may use too."""
        step = "total ^ (byte << weight | byte >> 16 - weight)" if self.rotates else "total + byte * weight"
        return (
            "def checksum_of(data):\n"
            f"    weights = {list(self.weights.values())}\n"
            f"    total = {self.start}\n"
            f"    for i, place in enumerate({list(self.weights)}):\n"
            "        byte = data[place]\n"
            "        weight = weights[i]\n"
            f"        total = ({step}) & 0xffff\n"
            "    return total\n"
        )


@dataclass(frozen=True)
class Envelope:
    """What a file must have for the target to open it."""

    header: tuple[int, ...]
    checksum: Checksum | None = None
    complaint: str = ""
    """The refusal of a damaged save, with `{found}` and `{wanted}` for the two checksums."""


def _rotated(byte: int, turn: int) -> int:
    return (byte << turn | byte >> 16 - turn) % _MODULUS


def learn_envelope(target: Target, view: str, start: bytes, random: Random) -> Envelope:
    """`view` is a command that opens a file, and `start` a file that it accepts."""
    runs = [target.run(view, flipped(start, place)) for place in range(len(start))]
    damaged = {place: run for place, run in enumerate(runs) if run.status and _WORD.search(run.stderr)}
    header = tuple(place for place, run in enumerate(runs) if run.status and place not in damaged)
    if not damaged:
        return Envelope(header)
    wanted = {place: int(_WORD.findall(run.stderr)[-1], 16) for place, run in damaged.items()}
    for checksum in candidates(start, wanted):
        files = [with_bytes(start, {place: random.randrange(256) for place in wanted}) for _ in range(3)]
        if not any(target.run(view, checksum.sign(file)).status for file in files):
            evidence = (*(run.number for run in list(damaged.values())[:4]), target.actions)
            checksum = replace(checksum, field=replace(checksum.field, evidence=evidence))
            return Envelope(header, checksum, _complaint(next(iter(damaged.values()))))
    raise Stopped("the checksum isn't linear")


def candidates(start: bytes, wanted: Mapping[int, int]) -> Iterator[Checksum]:
    """`wanted` holds, for each place, the checksum of `start` with that byte inverted."""
    turns = {_rotated(0xFF, turn): turn for turn in range(16)}
    for field in _homes(start, wanted):
        own = field.read(start)
        covered = {place: value for place, value in wanted.items() if place not in field.places}
        if all(value ^ own in turns for value in covered.values()):
            checksum = Checksum(field, True, {place: turns[value ^ own] for place, value in covered.items()})
            yield replace(checksum, start=own ^ checksum.of(start))
        # Inverting a byte changes it by an odd number, which has an inverse.
        weights = {
            place: (value - own) * pow(255 - 2 * start[place], -1, _MODULUS) % _MODULUS
            for place, value in covered.items()
        }
        checksum = Checksum(field, False, weights)
        yield replace(checksum, start=(own - checksum.of(start)) % _MODULUS)


def _homes(start: bytes, wanted: Mapping[int, int]) -> Iterator[Field]:
    """Damage to the checksum's own bytes leaves the wanted value as it was."""
    for place in wanted:
        for order in ORDERS:
            field = Field("checksum", place, 2, order, role="checksum")
            if wanted[place] == wanted.get(place + 1) == field.read(start):
                yield field


def _complaint(run: Run) -> str:
    names = ["found"] * (len(_WORD.findall(run.stderr)) - 1) + ["wanted"]
    return _WORD.sub(lambda _: f"{{{names.pop(0)}}}", run.stderr)
