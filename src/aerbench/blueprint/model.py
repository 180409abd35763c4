"""A blueprint: a program as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Order = Literal["little", "big"]
Role = Literal["state", "decoy", "constant", "checksum", "random"]


@dataclass(frozen=True)
class Field:
    """One variable. With no `offset` it is sealed: never in a file, and at `start` when each run begins."""

    name: str
    offset: int | None = None
    size: int = 1
    order: Order = "little"
    signed: bool = False
    bits: tuple[int, int] | None = None
    """The lowest and highest bit that it takes of the integer at `offset`."""
    count: int | None = None
    """Makes it an array of this many integers."""
    decode: str | None = None
    """Its value, as an expression of `raw`."""
    encode: str | None = None
    """What is stored, as an expression of `value`; for a checksum, of `data`."""
    role: Role = "state"
    shown_as: str | None = None
    start: int = 0
    stride: int | None = None
    """The bytes from one item of an array to the next, where they don't follow one another."""

    @property
    def offsets(self) -> range:
        """Where each of its items is."""
        if self.offset is None:
            return range(0)
        stride = self.stride or self.size
        return range(self.offset, self.offset + stride * (self.count or 1), stride)

    @property
    def mask(self) -> int:
        """The bits that it owns in a file: bit `8 * offset + i` is bit `i` of the byte at `offset`.

        Ask it only of a field that has been built, which bounds its place and size.
        """
        if self.offset is None:
            return 0
        low, high = self.bits or (0, 8 * self.size - 1)
        one = ((2 << high) - (1 << low)).to_bytes(self.size, self.order)
        items = one.ljust(self.offsets.step, b"\0") * len(self.offsets)
        return int.from_bytes(items, "little") << 8 * self.offset


@dataclass(frozen=True)
class Rule:
    name: str
    command: str
    when: str
    do: str


@dataclass(frozen=True)
class Step:
    """One pass over the rules of a command."""

    command: str
    inputs: Mapping[str, str | bytes]


@dataclass(frozen=True)
class Blueprint:
    fields: tuple[Field, ...] = ()
    rules: tuple[Rule, ...] = ()
    functions: str = ""
    """Definitions. A whole program has a `main`; an agent's specification has none."""
    inputs: tuple[str, ...] = ()
    """Byte-array variables that hold a command's arguments while its rules run."""
