"""Single instructions on drawn states: plain ones, and ones at the edges of arithmetic and of the stack."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle

from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.vm.design import FLAGS
from aerbench.suites.archaeology.vm.encoding import (
    IDLE,
    MAX_INSTRUCTIONS,
    OPCODES,
    WORD_BYTES,
    Encoding,
    opcode_numbers,
)
from aerbench.suites.archaeology.vm.runs import running

_EDGES = (0, 0, 1, 2, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF, 0xFFFF)
_EDGE_CHANCE = 0.6
_REGISTERS = 8
_PLAIN_IMMEDIATE = 12345
_PAIRS = ((1, 6), (5, 2))


@dataclass(frozen=True)
class Probe:
    values: Mapping[str, int | list[int]]
    code: bytes


class Prober:
    def __init__(self, examiner: Examiner, stream: Stream) -> None:
        self._examiner = examiner
        self._stream = stream
        self._encoding = Encoding.of(examiner.world.blueprint)
        self._variables = examiner.world.variables
        self.numbers = opcode_numbers(examiner.world.own_rules)

    def run(self, probe: Probe, steps: int = 1) -> Invocation:
        examiner = self._examiner
        return running(probe.code, examiner.file(probe.values, examiner.any_blank(self._stream)), steps)

    def plain(self, op: int, **fixed: int) -> Probe:
        """Two different registers on a busy state. A name in `fixed` that this level lacks is ignored."""
        a, b = self._stream.sample(range(_REGISTERS), 2)
        fixed = {"depth": self._stream.between(1, 6), "pc": self._stream.between(0, 30), **fixed}
        # With this bit set and the counter below it, a jump never lands where the next step would anyway.
        imm = self._words(1)[0] | MAX_INSTRUCTIONS // 2
        return self._probe(op, a, b, imm, self._words(_REGISTERS), fixed)

    def edgy(self, op: int) -> Probe:
        """Also sets the spare bit of each register number, and may name one register twice."""
        stream, regs = self._stream, self._words(_REGISTERS)
        a, b = stream.between(0, 15), stream.between(0, 15)
        x = self._edge()
        near = (x + stream.choice([0, 0, 0, 1, -1])) & 0xFFFF
        regs[a % _REGISTERS] = x
        regs[b % _REGISTERS] = stream.choice([near, -x & 0xFFFF, self._edge(), self._edge()])
        fixed = {field.name: self._edge() for field in self._variables if field.name.startswith("latch")}
        fixed["depth"] = stream.choice([0, 0, 1, 3, 6, 7, 7])
        return self._probe(op, a, b, self._edge(), regs, fixed)

    def on_pair(self, op: int, first: int, second: int) -> Probe:
        regs = self._words(_REGISTERS)
        regs[1:3] = first, second
        return self._probe(op, 1, 2, _PLAIN_IMMEDIATE, regs, {"pc": 0})

    def stopped(self, op: int, status: int) -> Probe:
        return self.plain(op, status=status)

    def cut_short(self, op: int, missing: int) -> Probe:
        """The program ends this many bytes before the instruction does."""
        probe = self.plain(op, pc=self._stream.between(1, 20))
        return Probe(probe.values, probe.code[:-missing])

    def sweep(self) -> list[Invocation]:
        """Every opcode number, on a lesser register and then on a greater."""
        fixed = {"pc": 0, "depth": 3, **dict.fromkeys(FLAGS, 0)}
        file = self._examiner.file(self._probe(0, 0, 0, 0, sorted(self._words(_REGISTERS)), fixed).values)
        # The certificate stops at the first run that shows a rule, so idle numbers go last.
        return [
            running(
                b"".join(self._encoding.instruction(op, *pair, _PLAIN_IMMEDIATE) for pair in _PAIRS), file, 2
            )
            for op in dict.fromkeys([*self.numbers.values(), *OPCODES])
        ]

    def endless(self, rule: int | None) -> Iterator[Probe]:
        """Mostly the rule's own opcode, or any opcode for a rule that has none."""
        stream, live = self._stream, list(self.numbers.values())
        for op in cycle([self.numbers[rule]] if rule in self.numbers else stream.shuffled(live)):
            yield self.edgy(op)
            if stream.chance(0.3):
                yield self.plain(op, pc=stream.choice([0, 1, 62, 63]))
            if stream.chance(0.2):
                yield self.edgy(stream.choice(IDLE))
            if rule not in self.numbers and stream.chance(0.2):
                yield self.stopped(op, stream.between(1, 7))
                yield self.cut_short(op, stream.between(1, WORD_BYTES + 1))

    def _edge(self) -> int:
        return self._stream.choice(_EDGES) if self._stream.chance(_EDGE_CHANCE) else self._words(1)[0]

    def _words(self, count: int) -> list[int]:
        data = self._stream.take(2 * count)
        return [high << 8 | low for high, low in zip(data[::2], data[1::2], strict=True)]

    def _probe(self, op: int, a: int, b: int, imm: int, regs: list[int], fixed: Mapping[str, int]) -> Probe:
        ends = self._examiner.world.ends
        scalars = {
            name: low + word % (high - low + 1)
            for (name, (low, high)), word in zip(ends.items(), self._words(len(ends)), strict=True)
        }
        scalars |= {"status": 0} | {name: value for name, value in fixed.items() if name in ends}
        arrays = {field.name: self._words(field.count) for field in self._variables if field.count}
        before = self._stream.take(WORD_BYTES * scalars["pc"])
        return Probe({**scalars, **arrays, "regs": regs}, before + self._encoding.instruction(op, a, b, imm))
