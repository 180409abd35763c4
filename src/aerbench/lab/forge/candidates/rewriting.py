"""Changes an input a little, keeping most of its form."""

import random
import re

from aerbench.lab.forge.candidates.material import NUMBERS, Material

_NUMBER = re.compile(rb"-?\d+")
_ODD = (
    b"\0",
    b"\t",
    b"\r",
    b"\n",
    b"\r\n",
    b" ",
    b"\\",
    b'"',
    b"\x1b",
    b"\xff",
    b"\xc3",
    "é".encode(),
    "語🌱".encode(),
)
_HEAD_BYTES = 80


class Rewriter:
    def __init__(self, material: Material, draw: random.Random) -> None:
        self._material, self._draw = material, draw
        self._ways = (
            self._insert,
            self._insert,
            self._replace,
            self._replace,
            self._cut,
            self._repeat,
            self._renumber,
            self._splice,
            self._end,
        )

    def __call__(self, data: bytes) -> bytes:
        for way in self._draw.choices(self._ways, k=self._draw.choice((1, 1, 2, 4))):
            data = way(data)
        return data

    def _place(self, data: bytes) -> int:
        """A long file's head says how the rest is read, so it is changed more often."""
        return self._draw.randint(0, min(len(data), _HEAD_BYTES) if self._draw.random() < 0.3 else len(data))

    def _token(self) -> bytes:
        draw = self._draw
        kinds = (
            self._material.tokens,
            self._material.marks,
            _ODD,
            [draw.randbytes(1)],
            [b"%c" % draw.randint(32, 126)],
        )
        return draw.choice(draw.choice(kinds))

    def _insert(self, data: bytes) -> bytes:
        at = self._place(data)
        return data[:at] + self._token() + data[at:]

    def _replace(self, data: bytes) -> bytes:
        at, token = self._place(data), self._token()
        return data[:at] + token + data[at + self._draw.choice((1, len(token))) :]

    def _cut(self, data: bytes) -> bytes:
        at = self._place(data)
        return data[:at] + data[at + self._draw.choice((1, 1, 2, 5, 30)) :]

    def _repeat(self, data: bytes) -> bytes:
        at = self._place(data)
        return (
            data[:at]
            + data[at : at + self._draw.choice((1, 2, 8, 40))] * self._draw.choice((1, 2, 5, 40))
            + data[at:]
        )

    def _renumber(self, data: bytes) -> bytes:
        if not (found := _NUMBER.search(data, self._place(data)) or _NUMBER.search(data)):
            return self._insert(data)
        near = int(found[0][:9]) + self._draw.choice((-1, 1, 16, 64))
        number = self._draw.choice(
            [near, self._draw.choice(NUMBERS), self._draw.randrange(1 << self._draw.randint(1, 33))]
        )
        return data[: found.start()] + str(number).encode() + data[found.end() :]

    def _splice(self, data: bytes) -> bytes:
        lines = self._draw.choice(self._material.inputs).splitlines(keepends=True)
        first, at = self._draw.randrange(len(lines)), self._place(data)
        at = data.rfind(b"\n", 0, at) + 1 if self._draw.random() < 0.7 else at
        return data[:at] + b"".join(lines[first : first + self._draw.randint(1, 4)]) + data[at:]

    def _end(self, data: bytes) -> bytes:
        return data[: self._place(data)] if self._draw.random() < 0.5 else data + self._token()
