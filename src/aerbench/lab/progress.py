"""How long work tells whoever is watching how far it is."""

from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
        """Passes the items through, counting them."""


def unseen(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    return iter(items)
