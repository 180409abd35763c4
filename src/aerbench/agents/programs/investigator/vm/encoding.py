"""Finds where an instruction's parts lie, from one instruction whose meaning the manual gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, permutations

from ..fields import ORDERS, Order
from ..target import Stopped
from .bench import Bench

WORD_BYTES = 4
_WIDTHS = {"op": 8, "a": 4, "b": 4, "imm": 16}
MASKS = {"op": 0xFF, "a": 7, "b": 7, "imm": 0xFFFF}
_TRIES = ((5, 2, 0x1234), (3, 6, 0xBEEF))


@dataclass(frozen=True)
class Encoding:
    shifts: Mapping[str, int]
    order: Order
    evidence: tuple[int, ...] = ()

    def instruction(self, **parts: int) -> bytes:
        word = sum(value << self.shifts[part] for part, value in parts.items())
        return word.to_bytes(WORD_BYTES, self.order)


def learn_encoding(bench: Bench, sample: bytes) -> Encoding:
    """The sample begins `set r1, 1`. The right encoding can make that opcode set any register to anything."""
    for encoding in _encodings():
        op = int.from_bytes(sample[:WORD_BYTES], encoding.order) >> encoding.shifts["op"] & MASKS["op"]
        if encoding.instruction(op=op, a=1, imm=1) != sample[:WORD_BYTES]:
            continue
        file = bench.file({"pc": 0, "status": 0})
        runs = [bench.step(file, encoding.instruction(op=op, a=a, b=b, imm=imm)) for a, b, imm in _TRIES]
        if all(bench.read(run.file)["regs"][a] == imm for run, (a, _, imm) in zip(runs, _TRIES, strict=True)):
            return Encoding(encoding.shifts, encoding.order, tuple(run.number for run in runs))
    raise Stopped("no encoding explains the sample's first instruction")


def _encodings() -> Iterator[Encoding]:
    for parts in permutations(_WIDTHS):
        shifts = dict(zip(parts, accumulate((_WIDTHS[part] for part in parts), initial=0), strict=False))
        yield from (Encoding(shifts, order) for order in ORDERS)
