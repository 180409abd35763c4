"""How long work tells whoever is watching how far it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(
        self, items: Iterable[Item], total: int, label: str, *, done: int = 0, note: Callable[[], str] = str
    ) -> Iterator[Item]:
        """Passes the items through, counting them from `done`. `note` may be asked at any time, from any thread."""


def unseen(
    items: Iterable[Item], total: int, label: str, *, done: int = 0, note: Callable[[], str] = str
) -> Iterator[Item]:
    return iter(items)
