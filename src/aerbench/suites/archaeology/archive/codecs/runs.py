"""Run lengths: a control byte, then either some literal bytes or one byte to repeat."""

from dataclasses import dataclass
from typing import ClassVar

from aerbench.core.keys import Stream


@dataclass(frozen=True)
class Runs:
    kind: ClassVar[str] = "runs"
    parts: ClassVar[tuple[str, ...]] = ("literals", "repeats", "longest literal", "longest run", "mixed")

    key: int
    split: int
    """The control values below it are of one kind, and the rest of the other."""
    literals_first: bool
    shortest: int

    @classmethod
    def base(cls) -> "Runs":
        return cls(key=0, split=128, literals_first=True, shortest=2)

    @classmethod
    def draw(cls, stream: Stream) -> "Runs":
        return cls(stream.between(1, 255), stream.between(48, 208), stream.chance(0.5), stream.between(2, 7))

    @property
    def literals(self) -> range:
        """Their control values, from the shortest token to the longest. So are `repeats`."""
        return range(self.split) if self.literals_first else range(self.split, 256)

    @property
    def repeats(self) -> range:
        return range(self.split, 256) if self.literals_first else range(self.split)

    def record(self, stream: Stream, part: str) -> bytes:
        """A valid record that tries one part of the decoder, and as little else as can be."""
        match part:
            case "literals":
                tokens = [self._literal(stream, count) for count in (1, stream.between(2, 20), 2)]
            case "repeats":
                tokens = [self._repeat(stream, extra) for extra in (0, stream.between(2, 20), 1)]
            case "longest literal":
                tokens = [self._literal(stream, len(self.literals)), self._literal(stream, 1)]
            case "longest run":
                tokens = [self._repeat(stream, len(self.repeats) - 1), self._repeat(stream, 0)]
            case _:
                tokens = [self._literal(stream, stream.between(1, 40)) for _ in range(2)]
                tokens += [self._repeat(stream, stream.between(0, len(self.repeats) - 1)) for _ in range(3)]
                tokens = stream.shuffled(tokens)
        return b"".join(tokens)

    def compressible(self, stream: Stream, size: int) -> bytes:
        return b"".join(stream.take(1) * stream.between(12, 90) for _ in range(size // 12))[:size]

    def _literal(self, stream: Stream, count: int) -> bytes:
        return bytes([self.literals[count - 1] ^ self.key]) + stream.take(count)

    def _repeat(self, stream: Stream, extra: int) -> bytes:
        return bytes([self.repeats[extra] ^ self.key]) + stream.take(1)
