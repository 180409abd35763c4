"""Where a variable lies in the save, and how it is encoded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

Order = Literal["little", "big"]
ORDERS: tuple[Order, ...] = ("little", "big")


@dataclass(frozen=True)
class Field:
    name: str
    offset: int
    size: int = 1
    order: Order = "little"
    signed: bool = False
    bit: int | None = None
    key: int = 0
    bias: int = 0
    label: str = ""
    role: str = "state"
    evidence: tuple[int, ...] = ()

    @property
    def places(self) -> range:
        return range(self.offset, self.offset + self.size)

    @property
    def storable(self) -> range:
        if self.bit is not None:
            return range(2)
        count = 1 << 8 * self.size
        low = (-count // 2 if self.signed else 0) - self.bias
        return range(low, low + count)

    def read(self, file: bytes) -> int:
        if self.bit is not None:
            return file[self.offset] >> self.bit & 1
        raw = int.from_bytes(file[self.offset : self.offset + self.size], self.order, signed=self.signed)
        return (raw ^ self.key) - self.bias

    def write(self, file: bytearray, value: int) -> None:
        if self.bit is not None:
            file[self.offset] = file[self.offset] & ~(1 << self.bit) | (value & 1) << self.bit
        else:
            raw = ((value + self.bias) ^ self.key) % (1 << 8 * self.size)
            file[self.offset : self.offset + self.size] = raw.to_bytes(self.size, self.order)


def with_values(file: bytes, fields: Iterable[Field], values: Mapping[str, int]) -> bytes:
    edited = bytearray(file)
    for field in fields:
        if field.name in values:
            field.write(edited, values[field.name])
    return bytes(edited)


def with_bytes(file: bytes, changes: Mapping[int, int]) -> bytes:
    return bytes(changes.get(place, byte) for place, byte in enumerate(file))


def flipped(file: bytes, place: int, mask: int = 0xFF) -> bytes:
    return with_bytes(file, {place: file[place] ^ mask})
