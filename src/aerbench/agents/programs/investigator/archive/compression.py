"""Fits a codec to a method: every guess of the known classes, pruned by what the target packs and unpacks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product
from random import Random

from ..target import Target
from .experiments import pack
from .packer.format import Codec, Format, Member

_NAME = b"Q"
_RUN = b"a" * 16
_SHORTEST = range(2, 9)
_EITHER = (0, 1)


@dataclass(frozen=True)
class Fit:
    codec: Codec
    evidence: tuple[int, ...]
    unpacked: tuple[int, ...]
    """Those of the experiments in which the target read a record of ours."""


class Study:
    """Of one method. Its name is no clue: every kind is tried."""

    def __init__(self, target: Target, form: Format, method: str) -> None:
        self._target = target
        self._format = form
        self._method = method
        self._evidence: list[int] = []
        self._read: list[int] = []

    def fit(self, random: Random) -> Fit | None:
        single, samples = self._packed(b"\0"), list(_samples(random))
        guesses = list(chain(_runs(single), _windows(single, self._packed(_RUN)), self._deltas(single)))
        for content in samples:
            record = self._packed(content)
            guesses = [guess for guess in guesses if guess.decode(record) == content]
        for guess in guesses:
            # The target's packer may never write some tokens, so it must also read ours.
            if all(
                self._unpacked(guess.encode(content), len(content)) == content for content in samples[-3:]
            ):
                return Fit(
                    guess, tuple(sorted({*self._evidence, *self._read})), tuple(dict.fromkeys(self._read))
                )
        return None

    def _packed(self, content: bytes) -> bytes:
        run = pack(self._target, [Member(_NAME, self._method, content)])
        self._evidence.append(run.number)
        return run.file[self._format.cell("offsets", 0).read(run.file) :]

    def _unpacked(self, record: bytes, size: int) -> bytes | None:
        archive = self._format.archive([Member(_NAME, self._method, bytes(size), record)])
        run = self._target.run("unpack", archive, _NAME.decode())
        self._read += [] if run.status else [run.number]
        return None if run.status else run.file

    def _deltas(self, single: bytes) -> Iterator[Codec]:
        """A record of the lowest control value alone shows the seed, less the bias."""
        for radix in range(8, 16):
            key = single[0] ^ radix**2
            if opening := self._unpacked(bytes([key]), 2):
                for bias, high_first, stride in product(range(radix), _EITHER, range(1, 5)):
                    yield Codec("deltas", (key, radix, bias, high_first, stride, (opening[0] + bias) % 256))


def _runs(single: bytes) -> Iterator[Codec]:
    """One byte is packed as the shortest literal, which gives the key."""
    for split, literals_first, shortest in product(range(1, 256), _EITHER, _SHORTEST):
        yield Codec("runs", (single[0] ^ (0 if literals_first else split), split, literals_first, shortest))


def _windows(single: bytes, run: bytes) -> Iterator[Codec]:
    """A run is packed as a literal and one match of distance 1, which gives the key."""
    for high_first, big, bits, on_top, shortest in product(
        _EITHER, _EITHER, range(4, 10), _EITHER, _SHORTEST
    ):
        token = len(_RUN) - 1 - shortest << (16 - bits) * on_top
        key = int.from_bytes(run[-2:], "big" if big else "little") ^ token
        yield Codec("window", (single[0], high_first, single[-1], key, big, bits, on_top, shortest))


def _samples(random: Random) -> Iterator[bytes]:
    """The short ones come first, as most guesses fall there. The last three reach the longest tokens."""
    yield b"ab" + b"c" * 12
    yield b"".join(bytes([size]) * size for size in range(1, 12))
    noise = random.randbytes(300)
    yield noise + noise[60:90] + noise[:20] + b"x" * 600 + noise[:40]
    yield b"".join(
        noise[at : at + 4] + noise[at : at + size] * 2 for size, at in enumerate(range(0, 240, 12))
    )
    walk = bytearray(random.randbytes(4))
    for stride in (1, 2, 3, 4):
        for _ in range(120):
            walk.append((walk[-stride] + random.randint(-2, 2) * random.randint(1, 3)) % 256)
    yield bytes(walk)
