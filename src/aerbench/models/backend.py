"""What the client needs of a wire format."""

import json
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from aerbench.core.environment import Tool
from aerbench.core.model import Message, Reply

T = TypeVar("T")
Schema = Mapping[str, Any]

CONNECT_SECONDS = 20
REPLY_SECONDS = 1200
NO_REPLY = "(no reply)"
"""Stands for a reply with neither text nor a call, which providers refuse to be sent back."""


@dataclass(frozen=True)
class Terms:
    """Of one attempt."""

    seconds: float
    seed: int | None = None
    schema: Schema | None = None
    """What the reply's text is to follow."""


class Backend(Protocol):
    def send(self, messages: Sequence[Message], tools: Sequence[Tool], terms: Terms) -> Reply:
        """One attempt. Raises what `classify` gives, or TimeoutError once it has hung up on a slow model."""


class OncePerMessage(Generic[T]):
    """Remembers a conversion for as long as its message lives. The result must not refer to the message."""

    def __init__(self, convert: Callable[[Message], T]) -> None:
        self._convert = convert
        self._known: dict[int, tuple[weakref.ref[Message], T]] = {}

    def __call__(self, message: Message) -> T:
        known, key = self._known, id(message)
        if key not in known:
            known[key] = (weakref.ref(message, lambda _: known.pop(key, None)), self._convert(message))
        return known[key][1]


def encoded(value: object) -> bytes:
    """JSON in which a lone surrogate, which providers reject, has become a question mark."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str).encode(errors="replace")
