"""Deltas: a control byte holds two small steps from the bytes a stride back, or counts the literals after it."""

from dataclasses import dataclass
from typing import ClassVar

from aerbench.core.keys import Stream


@dataclass(frozen=True)
class Deltas:
    kind: ClassVar[str] = "deltas"
    parts: ClassVar[tuple[str, ...]] = (
        "literals",
        "steps",
        "opening steps",
        "widest steps",
        "longest literal",
    )

    key: int
    radix: int
    """The two steps are the control's digits in this base."""
    bias: int
    high_digit_first: bool
    stride: int
    seed: int
    """What stands before the first byte."""

    @classmethod
    def base(cls) -> "Deltas":
        return cls(key=0, radix=15, bias=7, high_digit_first=True, stride=1, seed=0)

    @classmethod
    def draw(cls, stream: Stream) -> "Deltas":
        radix = stream.between(9, 15)
        return cls(
            key=stream.between(1, 255),
            radix=radix,
            bias=stream.between(2, radix - 3),
            high_digit_first=stream.chance(0.5),
            stride=stream.between(1, 4),
            seed=stream.between(1, 255),
        )

    @property
    def pairs(self) -> int:
        return self.radix**2

    def record(self, stream: Stream, part: str) -> bytes:
        """A valid record that tries one part of the decoder, and as little else as can be."""
        steps = bytes(stream.between(0, self.pairs - 1) ^ self.key for _ in range(8))
        match part:
            case "literals":
                return b"".join(self._literal(stream.take(count)) for count in (1, stream.between(3, 20), 2))
            case "steps":
                return self._literal(bytes(stream.between(100, 150) for _ in range(5))) + steps
            case "opening steps":
                return steps + self._literal(stream.take(3)) + steps[:2]
            case "widest steps":
                down, up = bytes([self.key]) * 3, bytes([self.pairs - 1 ^ self.key]) * 3
                return self._literal(bytes(4)) + down + self._literal(b"\xff" * 4) + up
            case _:
                return self._literal(stream.take(256 - self.pairs)) + self._literal(stream.take(1))

    def compressible(self, stream: Stream, size: int) -> bytes:
        data = bytearray(stream.take(self.stride))
        for drawn in stream.take(size - self.stride):
            data.append((data[-self.stride] + drawn % self.radix - self.bias) % 256)
        return bytes(data)

    def _literal(self, data: bytes) -> bytes:
        return bytes([self.pairs + len(data) - 1 ^ self.key]) + data
