"""What an opcode might do: the manual's instructions, and the grammar that the brief gives for new ones.

A hypothesis is a text that is both Python and the specification's language. One that computes a word calls it `result`.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

_WORD = 0xFFFF
_PUT = "regs[{d}] = result & 0xffff"
_JUMPS = ("pc = imm & 63", "pc = (pc + imm) & 63")
_COMBINATIONS = ("{} + {}", "{} - {}", "{} ^ {}", "{} & {}", "{} | {}", "min({}, {})", "max({}, {})")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_DISTANCES = range(1, 16)
_FACTORS = range(2, 10)
_ROLES = (("a", "b"), ("b", "a"))
_MEMORY = "ram[(regs[{s}] + imm) & 15]"

FLAGS = {
    "zero": ("int(result & 0xffff == 0)",),
    "negative": ("result >> 15 & 1",),
    "carry": ("int(result >> 16 != 0)", "int(result >> 16 == 0)"),
}
"""The ways in which each may follow from the result."""

Example = Callable[[str, str], tuple[int, int]]
"""From an expression and a register, their values before and after one trial."""


def effects(names: Collection[str], status: int, example: Example) -> Iterator[str]:
    """Simplest first. `status` is the one that the opcode was seen to stop with."""
    latches = [name for name in names if name.startswith("latch")]
    yield from (f"status = {status}", *_JUMPS)
    for d, s in _ROLES:
        texts = [*_moves(latches), *(_with_memory(status) if "ram" in names else ())]
        texts += [f"result = {result}; {_PUT}" for result in _results(names)]
        texts += ["result = regs[{d}] - regs[{s}]", *(_with_stack(status) if "stack" in names else ())]
        yield from (text.format(d=d, s=s) for text in texts)
    for d, s in _ROLES:
        for result in _with_constants(d, [f"regs[{s}]", "imm", *latches], example):
            yield f"result = {result}; {_PUT.format(d=d)}"


def guards(names: Collection[str]) -> Iterator[str]:
    yield ""
    yield from (sense + flag for flag in FLAGS if flag in names for sense in ("", "not "))
    yield from ("regs[a] != 0", "regs[b] != 0")
    yield from (f"regs[a] {comparison} regs[b]" for comparison in _COMPARISONS)


def _moves(latches: Sequence[str]) -> Iterator[str]:
    yield "port = regs[{d}]; print('Out:', port)"
    yield from (f"held = {latch}; {latch} = regs[{{d}}]; regs[{{d}}] = held" for latch in latches)


def _results(names: Collection[str]) -> Iterator[str]:
    yield from ("imm", "regs[{s}]", "regs[{d}] + imm")
    yield from (f"regs[{{d}}] {operator} regs[{{s}}]" for operator in "+-^&|*")
    yield from ["regs[{d}] + regs[{s}] + carry"] * ("carry" in names)
    yield from [_MEMORY] * ("ram" in names)
    for distance in _DISTANCES:
        yield from (f"regs[{{d}}] {operator} {distance}" for operator in ("+", "<<", ">>"))
        yield f"(regs[{{d}}] << {distance} | regs[{{d}}] >> {16 - distance}) & 0xffff"


def _with_memory(status: int) -> Iterator[str]:
    yield f"{_MEMORY} = regs[{{d}}]"
    yield _unless("regs[{s}] == 0", status, f"result = regs[{{d}}] // regs[{{s}}]; {_PUT}")


def _with_stack(status: int) -> Iterator[str]:
    for push in ("stack[depth] = regs[{d}]", *(f"stack[depth] = pc; {jump}" for jump in _JUMPS)):
        yield _unless("depth == 7", status, f"{push}; depth += 1")
    for pop in ("regs[{d}] = stack[depth]", "pc = stack[depth] & 63"):
        yield _unless("depth == 0", status, f"depth -= 1; {pop}")


def _unless(trouble: str, status: int, effect: str) -> str:
    return f"if {trouble}:\n    status = {status}\nelse:\n    {effect}"


def _with_constants(register: str, operands: Sequence[str], example: Example) -> Iterator[str]:
    """An added constant or a mask needs no search: one trial gives it."""
    for operand in operands:
        for combination in _COMBINATIONS:
            combined = combination.format(f"regs[{register}]", operand)
            value, wanted = example(combined, register)
            yield f"({combined}) + {(wanted - value) & _WORD}"
            yield f"({combined}) ^ {(wanted ^ value) & _WORD}"
            yield from (f"({combined}) * {k}" for k in _FACTORS if value * k & _WORD == wanted)
