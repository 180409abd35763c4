"""What a secret changes in the instruction set."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.vm.design import Design, Opcode, base_design
from aerbench.suites.archaeology.vm.encoding import IDLE, OPCODES, PARTS, Encoding
from aerbench.suites.archaeology.vm.grammar import draw_opcodes, latches
from aerbench.suites.archaeology.world import Mutation

SWAPPED = "operand order"
INVERTED = "inverted carry"
RELATIVE = "relative jumps"
"""The kinds of mutation that the assembler must allow for."""

_SWAP_CHANCE = 0.3
_FLAG_CHANCE = 0.3
_INVERSION_CHANCE = 0.3
_CONSTANTS = range(2, 14)
_COMPARED_FLAGS = ("zero", "carry")
"""`cmp` always sets these, or no program could branch on a comparison."""


def mutated_design(settings: Settings, stream: Stream) -> tuple[Design, list[Mutation]]:
    base = base_design(settings.level)
    drawn = draw_opcodes(settings, base.flags, stream)
    numbers = stream.shuffled(number for number in OPCODES if number not in IDLE)
    before = [*base.opcodes, *drawn]
    after = [_mutated(old, numbers.pop(), base.flags, stream) for old in before]
    design = Design(
        variables=(*base.variables, *latches(settings)),
        opcodes=tuple(after),
        stops=dict(zip(base.stops, stream.shuffled(base.ranges["status"][1:]), strict=False)),
        encoding=Encoding.packed(stream.shuffled(PARTS), "big" if stream.chance(0.5) else "little"),
        relative_jumps=stream.chance(0.5),
    )
    mutations = [
        Mutation("encoding", "instruction", f"{design.encoding.shifts}, {design.encoding.order}-endian"),
        Mutation("constant", "status", str(design.stops)),
        *[Mutation(RELATIVE, "jump", "counts from the next instruction")] * design.relative_jumps,
    ]
    for old, new in zip(base.opcodes, after, strict=False):
        mutations += _changes(old, new)
    for new in after[len(base.opcodes) :]:
        rule = new.rule(design.stops)
        mutations.append(Mutation("new opcode", new.name, f"{rule.when}: {rule.do}"))
    return design, mutations


def _mutated(opcode: Opcode, number: int, flags: Sequence[str], stream: Stream) -> Opcode:
    free = [
        flag for flag in flags if opcode.result and not (opcode.name == "cmp" and flag in _COMPARED_FLAGS)
    ]
    toggled = {flag for flag in free if stream.chance(_FLAG_CHANCE)}
    kept = tuple(flag for flag in flags if (flag in opcode.flags) != (flag in toggled))
    texts = opcode.guard + opcode.result + opcode.do
    return replace(
        opcode,
        number=number,
        flags=kept,
        constant=opcode.constant and stream.choice([k for k in _CONSTANTS if k != opcode.constant]),
        swapped="{d}" in texts and stream.chance(_SWAP_CHANCE),
        inverts_carry="carry" in kept and stream.chance(_INVERSION_CHANCE),
    )


def _changes(old: Opcode, new: Opcode) -> Iterator[Mutation]:
    yield Mutation("opcode number", new.name, f"{old.number} -> {new.number}")
    if new.flags != old.flags:
        yield Mutation("flags", new.name, f"sets {list(old.flags)} -> {list(new.flags)}")
    if new.constant != old.constant:
        yield Mutation("constant", new.name, f"{old.constant} -> {new.constant}")
    if new.swapped:
        yield Mutation(SWAPPED, new.name, "a and b trade places")
    if new.inverts_carry:
        yield Mutation(INVERTED, new.name, "carry is set when the result fits")
