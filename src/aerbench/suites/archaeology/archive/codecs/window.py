"""A sliding window: a byte of flags for each eight tokens, which are literal bytes or two-byte matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from aerbench.blueprint.model import Order
from aerbench.core.keys import Stream

_GROUP = 8
_TOKEN_BITS = 16
_Token = int | tuple[int, int]
"""A literal, or a match's distance and length."""


@dataclass(frozen=True)
class Window:
    kind: ClassVar[str] = "window"
    parts: ClassVar[tuple[str, ...]] = (
        "literals",
        "matches",
        "overlapping match",
        "longest match",
        "farthest match",
        "mixed",
    )

    flag_key: int
    """0 where a set flag marks a match, and 255 where it marks a literal."""
    high_flag_first: bool
    literal_key: int
    match_key: int
    order: Order
    length_bits: int
    length_on_top: bool
    shortest: int

    @classmethod
    def base(cls) -> "Window":
        return cls(0, False, 0, 0, "little", length_bits=6, length_on_top=False, shortest=3)

    @classmethod
    def draw(cls, stream: Stream) -> "Window":
        return cls(
            flag_key=stream.choice((0, 255)),
            high_flag_first=stream.chance(0.5),
            literal_key=stream.between(1, 255),
            match_key=stream.between(1, 0xFFFF),
            order="big" if stream.chance(0.5) else "little",
            length_bits=stream.between(6, 8),
            length_on_top=stream.chance(0.5),
            shortest=stream.between(3, 6),
        )

    @property
    def distance_bits(self) -> int:
        return _TOKEN_BITS - self.length_bits

    @property
    def length_shift(self) -> int:
        return self.distance_bits if self.length_on_top else 0

    @property
    def distance_shift(self) -> int:
        return 0 if self.length_on_top else self.length_bits

    @property
    def longest(self) -> int:
        return self.shortest + (1 << self.length_bits) - 1

    @property
    def farthest(self) -> int:
        return 1 << self.distance_bits

    def record(self, stream: Stream, part: str) -> bytes:
        """A valid record that tries one part of the decoder, and as little else as can be."""
        tokens: list[_Token] = [*stream.take(stream.between(11, 18))]
        match part:
            case "literals":
                pass
            case "matches":
                for _ in range(_GROUP + 1):
                    tokens += [(stream.between(9, 11), self.shortest + stream.between(0, 3))]
                    tokens += stream.take(stream.between(1, 2))
            case "overlapping match":
                tokens += [(stream.between(2, 5), stream.between(12, 30)), *stream.take(1), (1, 9)]
            case "longest match":
                tokens += [(stream.between(5, 11), self.longest), *stream.take(1)]
            case "farthest match":
                tokens += [(stream.between(5, 11), 64)] * (self.farthest // 64 - 1)
                tokens += [*stream.take(8), (7, 48), (self.farthest, 7), (self.farthest - 1, 7)]
            case _:
                for done in range(11, 31):
                    match = (stream.between(1, done), stream.between(self.shortest, 24))
                    tokens.append(match if stream.chance(0.5) else stream.between(0, 255))
        return self.encoded(tokens)

    def compressible(self, stream: Stream, size: int) -> bytes:
        phrases = [stream.take(stream.between(14, 24)) for _ in range(3)]
        return b"".join(stream.choice(phrases) for _ in range(size // 14))[:size]

    def encoded(self, tokens: Sequence[_Token]) -> bytes:
        out = bytearray()
        for first in range(0, len(tokens), _GROUP):
            group = tokens[first : first + _GROUP]
            turns = [turn for turn, token in enumerate(group) if isinstance(token, tuple)]
            flags = sum(0x80 >> turn if self.high_flag_first else 1 << turn for turn in turns)
            out += bytes([flags ^ self.flag_key]) + b"".join(map(self._token, group))
        return bytes(out)

    def _token(self, token: _Token) -> bytes:
        if isinstance(token, int):
            return bytes([token ^ self.literal_key])
        distance, length = token
        word = distance - 1 << self.distance_shift | length - self.shortest << self.length_shift
        return (word ^ self.match_key).to_bytes(2, self.order)
