"""Reads a machine's encoding and opcode numbers off its samples. Its state file can only be the manual's."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, permutations
from typing import Literal

from .guess import CONFIDENCE, Entry

_VARIABLE = re.compile(r"^\| `(\w+)` \| ([^|]*?) ?\| (\d+) \| (\d+) \|", re.MULTILINE)
_OPCODE = re.compile(r"^\| (\w+) \| `op == \d+([^`]*)` \| `([^`]+)` \|", re.MULTILINE)
_CODE = re.compile(r"```python\n(.*?)```", re.DOTALL)
_LISTING = re.compile(r"### `(\w+)\.bin`\s+```\n(.*?)```", re.DOTALL)
_MNEMONIC = re.compile(r"^(?:\w+:)? +(\w+)", re.MULTILINE)
_WIDTHS = {"op": 8, "a": 4, "b": 4, "imm": 16}
_MASKS = {"op": 255, "a": 7, "b": 7, "imm": 65535}
_FIRST_OFFSET = 7

Order = Literal["little", "big"]
_ORDERS: tuple[Order, ...] = ("little", "big")


def guess_machine(manual: str, samples: Mapping[str, bytes]) -> dict[str, object]:
    shifts, order = _encoding(samples["fibonacci"])
    numbers = {
        name: word >> shifts["op"] & _MASKS["op"]
        for sample, listing in _LISTING.findall(manual)
        for name, word in zip(
            _MNEMONIC.findall(listing), _words(samples.get(sample, b""), order), strict=False
        )
    }
    fetch, functions = _CODE.findall(manual)
    fetch = fetch.partition("op = ")[0].replace("little", order)
    fetch += "".join(f"{part} = word >> {shift} & {_MASKS[part]}\n" for part, shift in shifts.items())
    rules = [("fetch", "True", fetch)] + [
        (f"op_{name}", f"op == {numbers[name]}{guard}", do)
        for name, guard, do in _OPCODE.findall(manual)
        if name in numbers
    ]
    return {
        "fields": [*_fields(manual), *({"name": part, "start": 0} for part in _WIDTHS)],
        "rules": [
            {"name": name, "command": "step", "when": when, "do": do, "confidence": CONFIDENCE}
            for name, when, do in rules
        ],
        "functions": functions,
    }


def _words(code: bytes, order: Order) -> list[int]:
    return [int.from_bytes(code[at : at + 4], order) for at in range(0, len(code), 4)]


def _encoding(fibonacci: bytes) -> tuple[dict[str, int], Order]:
    """The one in which the program begins `set r1, 1`, `set r2, 0` and `set r3, 12`."""
    for order in _ORDERS:
        for parts in permutations(_WIDTHS):
            shifts = dict(zip(parts, accumulate((_WIDTHS[part] for part in parts), initial=0), strict=False))
            operands = [word & ~(_MASKS["op"] << shifts["op"]) for word in _words(fibonacci, order)[:3]]
            if operands == [a << shifts["a"] | imm << shifts["imm"] for a, imm in ((1, 1), (2, 0), (3, 12))]:
                return shifts, order
    raise SystemExit("static: no encoding fits the sample.")


def _fields(manual: str) -> Iterator[Entry]:
    offset = _FIRST_OFFSET
    for name, label, bits, items in _VARIABLE.findall(manual):
        size = (int(bits) + 7) // 8
        entry: Entry = {"name": name, "offset": offset, "size": size, "bits": [0, int(bits) - 1]}
        entry |= {"count": int(items)} if int(items) > 1 else {}
        yield entry | {"confidence": CONFIDENCE} | ({"shown_as": label} if label else {})
        offset += size * int(items)
