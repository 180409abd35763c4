"""A small machine and a small archiver, which between them use most of the language."""

from pathlib import Path

from aerbench.blueprint import Blueprint, Field, Rule

OPCODES = {
    "halt": "halted = 1",
    "set": "regs[a] = word",
    "move": "regs[a] = regs[b]",
    "add": "regs[a] = flagged(regs[a] + regs[b])",
    "sub": "regs[a] = flagged(regs[a] - regs[b])",
    "mul": "regs[a] = flagged(regs[a] * regs[b])",
    "div": "if not regs[b]: fail(3, 'divide error at', hex(pc - 4, 4))\nregs[a] //= regs[b]",
    "and": "regs[a] = flagged(regs[a] & regs[b])",
    "or": "regs[a] = flagged(regs[a] | regs[b])",
    "xor": "regs[a] = flagged(regs[a] ^ regs[b])",
    "not": "regs[a] = ~regs[a] & MASK",
    "shl": "regs[a] = flagged(regs[a] << (word & 15))",
    "shr": "carry = regs[a] & 1; regs[a] >>= 1",
    "inc": "regs[a] = flagged(regs[a] + 1)",
    "dec": "regs[a] = flagged(regs[a] - 1)",
    "cmp": "flagged(regs[a] - regs[b])",
    "jump": "pc = word",
    "jz": "if zero: pc = word",
    "jnz": "if not zero: pc = word",
    "push": "push(regs[a])",
    "pop": "regs[a] = pop()",
    "call": "push(pc); pc = word",
    "ret": "pc = pop()",
    "get": "regs[a] = memory[word % len(memory)]",
    "put": "memory[word % len(memory)] = regs[a]",
    "swap": "regs[a], regs[b] = regs[b], regs[a]",
    "out": "print(regs[a])",
}


def _functions(name: str) -> str:
    return (Path(__file__).parent / name).read_text()


VM = Blueprint(
    fields=(
        Field("pc", 0, 2, "big"),
        Field("depth", 2),
        Field("zero", 3, bits=(0, 0)),
        Field("carry", 3, bits=(1, 1)),
        Field("halted", 3, bits=(7, 7)),
        Field("regs", 4, 2, "big", count=4),
        Field("stack", 12, 2, count=8),
        Field("memory", 28, 2, count=32, decode="raw ^ 0x5A5A"),
        Field("check", 92, 2, role="checksum", encode="fletcher(data)"),
        *map(Field, ("opcode", "a", "b", "word")),
    ),
    rules=tuple(Rule(name, "step", f"opcode == {n}", do) for n, (name, do) in enumerate(OPCODES.items())),
    functions=_functions("vm.blueprint"),
)
ARCHIVE = Blueprint(functions=_functions("archive.blueprint"))


def assemble(*lines: tuple[str, int, int, int]) -> bytes:
    return b"".join(bytes([list(OPCODES).index(op), a << 4 | b, n >> 8, n & 255]) for op, a, b, n in lines)
