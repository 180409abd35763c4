"""Draws the opcodes that the manual lacks. The contract states this grammar, so none is a riddle."""

from collections.abc import Sequence

from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.vm.design import Opcode, Variable
from aerbench.suites.archaeology.world import FULL_LEVEL

_FIRST_DRAWN = 4
_DRAWN_PER_SCALE = (10, 17, 23)
"""By level. At the top scale the last leaves a dozen opcodes idle."""
_BRANCH_CHANCE = 0.2
_GUARD_CHANCE = 0.3
_COMBINATIONS = ("{} + {}", "{} - {}", "{} ^ {}", "{} & {}", "{} | {}", "min({}, {})", "max({}, {})")
_LAST_TERMS = {"+": (2, 255), "^": (2, 255), "*": (2, 9)}
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def drawn_count(settings: Settings) -> int:
    full = settings.level >= FULL_LEVEL
    return _FIRST_DRAWN * full + _DRAWN_PER_SCALE[min(settings.level, FULL_LEVEL)] * (settings.scale - 1)


def latches(settings: Settings) -> list[Variable]:
    """Words that only undocumented opcodes reach. Below the full level the screen shows them."""
    full = settings.level >= FULL_LEVEL
    return [
        Variable(f"latch_{number}", 16, shown_as=None if full else f"Latch {number}")
        for number in range(1, settings.scale + full)
    ]


def draw_opcodes(settings: Settings, flags: Sequence[str], stream: Stream) -> list[Opcode]:
    """Each latch gets an exchange with a register, which shows plainly what it holds."""
    names = [latch.name for latch in latches(settings)]
    exchanges = [
        Opcode(f"trade_{name}", do=f"held = {name}; {name} = regs[{{d}}]; regs[{{d}}] = held")
        for name in names
    ]
    return exchanges + [
        _branch(f"extra_{number}", stream)
        if stream.chance(_BRANCH_CHANCE)
        else _arithmetic(f"extra_{number}", names, flags, stream)
        for number in range(1, drawn_count(settings) - len(exchanges) + 1)
    ]


def _branch(name: str, stream: Stream) -> Opcode:
    return Opcode(name, guard=f"regs[{{d}}] {stream.choice(_COMPARISONS)} regs[{{s}}]", do="jump()")


def _arithmetic(name: str, latches: Sequence[str], flags: Sequence[str], stream: Stream) -> Opcode:
    operand = stream.choice(["regs[{s}]", "imm", *stream.sample(latches, 1)])
    combined = stream.choice(_COMBINATIONS).format("regs[{d}]", operand)
    operator, ends = stream.choice(list(_LAST_TERMS.items()))
    guarded = flags and stream.chance(_GUARD_CHANCE)
    return Opcode(
        name,
        guard=stream.choice(["", "not "]) + stream.choice(flags) if guarded else "",
        result=f"({combined}) {operator} {stream.between(*ends)}",
        flags=tuple(flag for flag in flags if stream.chance(0.5)),
    )
