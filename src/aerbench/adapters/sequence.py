"""Which task stands at each place of a training stream, and of the test stream that it never meets."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from aerbench.adapters.preparing import Origin
from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.task import Card, Settings, read_card
from aerbench.lab.tasks import Draw, draws_of, find_tasks, make_task, settled, size_of
from aerbench.suites import SUITES

Split = Literal["train", "test", "all"]
_BLOCK = 320
"""Tasks are drawn so many at a time. It is the period over which Syn-Ledger balances its answers."""
_ONE_TEST_IN = 5


class TaskSequence:
    """An endless suite gives each split a key of its own. A collection is divided by a hash of cluster or id."""

    def __init__(self, source: str | Path, key: Key, *, scale: int, options: Mapping[str, object]) -> None:
        self._suite = source if isinstance(source, str) and source in SUITES else None
        self._source, self._key, self._scale, self._options = source, key, scale, options
        self._settings = lru_cache(None)(self._settled)
        self._block = lru_cache(8)(self._drawn)
        cards: dict[Origin, Card] = {}
        self.folders: Sequence[Path] = ()
        if self._suite is None:
            if options or scale != 1:
                raise InputError(
                    f"the tasks in {source} are already made. Leave out scale and the suite's options."
                )
            chosen, self.folders = find_tasks(Path(source).resolve(), None)
            cards = {folder: read_card(folder) for folder in chosen}
        elif size := size_of(self._suite, settings := self._settings(self.usual_level)):
            cards = {draw: make_task(draw).card for draw in draws_of(self._suite, settings, size, key)}
        self._ids = {origin: card.id for origin, card in cards.items()}
        self._parts: dict[str, list[Origin]] = {"train": [], "test": [], "all": list(self._ids)}
        for origin, card in cards.items():
            name = card.cluster or card.id
            is_test = int.from_bytes(hashlib.sha256(name.encode()).digest()) % _ONE_TEST_IN == 0
            self._parts["test" if is_test else "train"].append(origin)

    @property
    def usual_level(self) -> int:
        levels = SUITES[self._suite].levels if self._suite else [Settings.level]
        return Settings.level if Settings.level in levels else max(levels)

    @property
    def is_endless(self) -> bool:
        return not self._ids

    @property
    def suites(self) -> set[str]:
        return {self._suite} if self._suite else {read_card(folder).suite for folder in self.folders}

    def require_level(self, level: int) -> None:
        if self._suite:
            self._settings(level)
        elif level != self.usual_level:
            raise InputError(f"the tasks in {self._source} are already made. Leave out the level.")

    def size(self, split: Split) -> int | None:
        """None where the tasks are endless. A collection's split starts again at its end."""
        if split not in get_args(Split):
            raise InputError(f"unknown split {split!r}. Choose from {', '.join(get_args(Split))}.")
        if self.is_endless:
            if split == "all":
                raise InputError(
                    f"{self._source} is endless, so it has no split `all`. Choose train or test."
                )
            return None
        if not self._parts[split]:
            raise InputError(
                f"none of the {len(self._ids)} task(s) of {self._source} falls to the split `{split}`. "
                "Add tasks, or choose the split `all`."
            )
        return len(self._parts[split])

    def at(self, split: Split, index: int, level: int) -> Origin:
        if size := self.size(split):
            return self._parts[split][index % size]
        return self._block(split, index // _BLOCK, level)[index % _BLOCK]

    def id_of(self, origin: Origin) -> str:
        return origin.id if isinstance(origin, Draw) else self._ids[origin]

    def _settled(self, level: int) -> Settings:
        return settled(self._suite or "", level, base=False, scale=self._scale, options=self._options)

    def _drawn(self, split: Split, block: int, level: int) -> Sequence[Draw]:
        """The test stream begins with the tasks that `aer run` makes of the same secret."""
        key = self._key if (split, block) == ("test", 0) else self._key.child("stream", split, block)
        return draws_of(self._suite or "", self._settings(level), _BLOCK, key)
