"""A stream whose draws are recorded, so that they can be played again with one of them changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from aerbench.core.keys import Stream

T = TypeVar("T")
Request = tuple[Literal["take", "between", "shuffled"], int, int]


class Diverged(Exception):
    """A changed draw led to other requests than those that were recorded."""


@dataclass(frozen=True)
class Draw:
    request: Request
    answer: tuple[int, ...]

    def changed(self, stream: Stream) -> "Draw":
        """Another number, or an order with two items exchanged. Bytes stay as they are."""
        kind, low, high = self.request
        answer = list(self.answer)
        if kind == "between":
            answer = [stream.between(low, high)]
        elif kind == "shuffled" and high > 1:
            first, second = (stream.between(0, high - 1) for _ in range(2))
            answer[first], answer[second] = answer[second], answer[first]
        return replace(self, answer=tuple(answer))


class Tape(Stream):
    def __init__(self, source: Stream | Sequence[Draw]) -> None:
        self.draws: list[Draw] = []
        self._source = source

    def take(self, count: int) -> bytes:
        return bytes(self._next(("take", 0, count)))

    def between(self, low: int, high: int) -> int:
        return self._next(("between", low, high))[0]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        listed = list(items)
        return [listed[place] for place in self._next(("shuffled", 0, len(listed)))]

    def _next(self, request: Request) -> tuple[int, ...]:
        source, place = self._source, len(self.draws)
        if isinstance(source, Stream):
            self.draws.append(Draw(request, _answer(source, request)))
        elif place < len(source) and source[place].request == request:
            self.draws.append(source[place])
        else:
            raise Diverged
        return self.draws[-1].answer


def _answer(stream: Stream, request: Request) -> tuple[int, ...]:
    kind, low, high = request
    if kind == "between":
        return (stream.between(low, high),)
    return tuple(stream.take(high) if kind == "take" else stream.shuffled(range(high)))
