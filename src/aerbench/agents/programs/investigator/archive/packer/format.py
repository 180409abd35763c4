"""An archive format, and how to write an archive in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...fields import Field
from . import decoders, encoders

SOURCES: Mapping[str, Callable[[bytes, bytes], int]] = {
    "size": lambda name, data: len(data),
    "length of the name": lambda name, data: len(name),
    "first byte": lambda name, data: sum(data[:1]),
    "last byte": lambda name, data: sum(data[-1:]),
}
"""What a decoy may follow."""
STEPS: Mapping[str, Callable[[int, int, int, int], int]] = {
    "sum": lambda total, at, byte, k: total + byte * k,
    "weighted": lambda total, at, byte, k: total + byte * (at + k),
    "polynomial": lambda total, at, byte, k: total * k + byte,
    "rotating": lambda total, at, byte, k: (total << k % 16 | total >> 16 - k % 16) ^ byte,
}
"""The kinds of a member's checksum."""


@dataclass(frozen=True)
class Codec:
    kind: str
    parameters: tuple[int, ...] = ()

    def decode(self, record: bytes) -> bytes | None:
        """None for a damaged record."""
        if self.kind == "stored":
            return record
        try:
            return bytes(getattr(decoders, f"decode_{self.kind}")(record, *self.parameters))
        except IndexError:
            return None

    def encode(self, data: bytes) -> bytes:
        if self.kind == "stored":
            return data
        return bytes(getattr(encoders, f"encode_{self.kind}")(data, *self.parameters))


@dataclass(frozen=True)
class MemberSum:
    kind: str
    start: int
    parameter: int

    def of(self, data: bytes) -> int:
        total, step = self.start, STEPS[self.kind]
        for at, byte in enumerate(data):
            total = step(total, at, byte, self.parameter) & 0xFFFF
        return total


@dataclass(frozen=True)
class Decoy:
    column: str
    source: str
    factor: int
    constant: int

    def of(self, name: bytes, data: bytes) -> int:
        return (SOURCES[self.source](name, data) * self.factor + self.constant) % 256


@dataclass(frozen=True)
class Member:
    name: bytes
    method: str
    content: bytes
    record: bytes = b""


@dataclass(frozen=True)
class Format:
    blank: bytes
    names: int
    entry: int
    members: Field
    columns: Mapping[str, Field]
    """Each as it is in the first entry."""
    alignment: int
    filler: int
    codes: Mapping[str, int]
    member_sum: MemberSum | None = None
    decoys: tuple[Decoy, ...] = ()

    def cell(self, column: str, slot: int) -> Field:
        first = self.columns[column]
        return replace(first, offset=first.offset + slot * self.entry)

    def archive(self, members: Sequence[Member]) -> bytes:
        """All but the directory's checksum."""
        file = bytearray(self.blank)
        self.members.write(file, len(members))
        for slot, member in enumerate(members):
            at = self.names + slot * self.entry
            file[at : at + len(member.name)] = member.name
            file += bytes([self.filler]) * (-len(file) % self.alignment)
            for column, value in {**self._described(member), "offsets": len(file)}.items():
                self.cell(column, slot).write(file, value)
            file += member.record
        return bytes(file)

    def _described(self, member: Member) -> dict[str, int]:
        return {
            "methods": self.codes[member.method],
            "sizes": len(member.content),
            "lengths": len(member.record),
            **({"sums": self.member_sum.of(member.content)} if self.member_sum else {}),
            **{decoy.column: decoy.of(member.name, member.content) for decoy in self.decoys},
        }
