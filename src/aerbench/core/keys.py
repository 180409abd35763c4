"""Secrets, and the random streams derived from them."""

import hashlib
import hmac
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
_BLOCK_BYTES = 1024


@dataclass(frozen=True)
class Key:
    """256 secret bits. A child key tells nothing of its parent or its siblings."""

    material: bytes = field(repr=False)

    @classmethod
    def from_secret(cls, secret: str) -> "Key":
        return cls(hashlib.sha256(b"aerbench secret\0" + secret.encode(errors="surrogateescape")).digest())

    def child(self, *labels: str | int) -> "Key":
        material = self.material
        for label in labels:
            material = hmac.digest(material, f"{type(label).__name__}:{label}".encode(), "sha256")
        return Key(material)

    @property
    def fingerprint(self) -> str:
        """A hash that is safe to publish: it commits to the key and doesn't reveal it."""
        return hmac.digest(self.material, b"fingerprint", "sha256").hex()

    def stream(self, *labels: str | int) -> "Stream":
        return Stream(self.child(*labels))


def fresh_secret() -> str:
    return secrets.token_hex(32)


class Stream:
    """Random draws from SHAKE-256 in counter mode.

    Not `random.Random`: its state can be recovered from what it drew, and its methods may change between
    Python versions, which would change the task that a secret makes.
    """

    def __init__(self, key: Key) -> None:
        self._material = key.material
        self._blocks = 0
        self._buffer = b""

    def take(self, count: int) -> bytes:
        while len(self._buffer) < count:
            counter = self._blocks.to_bytes(8, "big")
            self._buffer += hashlib.shake_256(self._material + counter).digest(_BLOCK_BYTES)
            self._blocks += 1
        taken, self._buffer = self._buffer[:count], self._buffer[count:]
        return taken

    def between(self, low: int, high: int) -> int:
        """An integer from `low` to `high`, both included."""
        if high < low:
            raise ValueError(f"no integer lies from {low} to {high}")
        span = high - low + 1
        # Eight spare bytes put the bias of the remainder below 2**-64.
        return low + int.from_bytes(self.take(span.bit_length() // 8 + 9), "big") % span

    def chance(self, probability: float) -> bool:
        return self.between(0, 2**32 - 1) < probability * 2**32

    def choice(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.take(16))

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        return self.shuffled(items)[:count]
