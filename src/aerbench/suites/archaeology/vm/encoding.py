"""How an instruction's opcode and operands lie in its four bytes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aerbench.blueprint import Blueprint, Rule
from aerbench.blueprint.model import Order

WORD_BYTES = 4
MAX_INSTRUCTIONS = 64
OPCODES = range(256)
IDLE = (OPCODES[0], OPCODES[-1])
"""No version gives these a meaning, so every opcode has an idle one below it and another above."""
PARTS = {"op": 8, "a": 4, "b": 4, "imm": 16}
"""The bits that each part takes."""
_MASKS = {"op": 0xFF, "a": 7, "b": 7, "imm": 0xFFFF}


@dataclass(frozen=True)
class Encoding:
    shifts: Mapping[str, int]
    order: Order

    @classmethod
    def packed(cls, parts: Sequence[str], order: Order) -> "Encoding":
        """With the parts in this order, from the lowest bit up."""
        return cls({part: sum(map(PARTS.__getitem__, parts[:n])) for n, part in enumerate(parts)}, order)

    @classmethod
    def of(cls, blueprint: Blueprint) -> "Encoding":
        """Read back from the fetch rule, since a stored task keeps nothing else of it."""
        fetch = blueprint.rules[0].do
        shifts = re.findall(r"^(\w+) = word(?: >> (\d+))?", fetch, re.MULTILINE)
        return cls({part: int(shift or 0) for part, shift in shifts}, "big" if "big" in fetch else "little")

    def instruction(self, op: int, a: int = 0, b: int = 0, imm: int = 0) -> bytes:
        parts = {"op": op, "a": a, "b": b, "imm": imm}
        return sum(value << self.shifts[part] for part, value in parts.items()).to_bytes(
            WORD_BYTES, self.order
        )

    def extraction(self, part: str) -> str:
        """The part as an expression of `word`, with no shift or mask that does nothing."""
        shift, mask = self.shifts[part], _MASKS[part]
        is_top = shift + mask.bit_length() == 8 * WORD_BYTES
        return "word" + f" >> {shift}" * bool(shift) + f" & {mask}" * (not is_top)


BASE_ENCODING = Encoding.packed(list(PARTS), "little")


def opcode_numbers(rules: Sequence[Rule]) -> dict[int, int]:
    """By the index of each opcode's rule."""
    found = (re.match(r"op == (\d+)", rule.when) for rule in rules)
    return {index: int(match[1]) for index, match in enumerate(found) if match}
