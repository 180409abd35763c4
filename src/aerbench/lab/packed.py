"""A long run's episodes, in little memory."""

import pickle
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import overload

from aerbench.lab.job import Episode

MOST_UNPACKED = 10_000
"""Up to here they stay in a list, which is quicker to read and takes some thirty times the room."""
_BARE = -15
"""zlib's widest window, with no header and no checksum."""


class Episodes(Sequence[Episode]):
    """Makes each episode as it is asked for."""

    def __init__(self, at: Callable[[int], Episode], numbers: Sequence[int]) -> None:
        self._at, self._numbers = at, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[Episode]:
        return map(self._at, self._numbers)

    @overload
    def __getitem__(self, place: int) -> Episode: ...

    @overload
    def __getitem__(self, place: slice) -> "Episodes": ...

    def __getitem__(self, place: int | slice) -> "Episode | Episodes":
        if isinstance(place, slice):
            return Episodes(self._at, self._numbers[place])
        return self._at(self._numbers[place])


class _Store:
    """Episodes are much alike, so each is compressed against the first few."""

    def __init__(self, examples: Sequence[Episode]) -> None:
        self._known = b"".join(map(pickle.dumps, examples))[-8192:]
        self._data = bytearray()
        self._ends = array("Q", [0])

    def add(self, episode: Episode) -> None:
        packer = zlib.compressobj(wbits=_BARE, memLevel=4, zdict=self._known)
        self._data += packer.compress(pickle.dumps(episode)) + packer.flush()
        self._ends.append(len(self._data))

    def at(self, number: int) -> Episode:
        data = self._data[self._ends[number] : self._ends[number + 1]]
        episode: Episode = pickle.loads(zlib.decompressobj(_BARE, self._known).decompress(data))
        return episode


def kept(episodes: Iterable[Episode], order: Callable[[Episode], int] = lambda _: 0) -> Sequence[Episode]:
    """All of them, sorted stably."""
    rest = iter(episodes)
    first = list(islice(rest, MOST_UNPACKED + 1))
    if len(first) <= MOST_UNPACKED:
        return sorted(first, key=order)
    store, ranks = _Store(first[:4]), []
    for episode in chain(first, rest):
        store.add(episode)
        ranks.append(order(episode))
    return Episodes(store.at, array("I", sorted(range(len(ranks)), key=ranks.__getitem__)))


def picked(episodes: Sequence[Episode], places: Sequence[int]) -> Sequence[Episode]:
    if isinstance(episodes, Episodes):
        return Episodes(episodes.__getitem__, places)
    return [episodes[place] for place in places]
