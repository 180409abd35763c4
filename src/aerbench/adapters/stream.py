"""Endless tasks, prepared ahead, and the episodes that guests have on them."""

import math
import os
import weakref
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import count as counting
from os import PathLike
from pathlib import Path
from typing import Any, Self

from aerbench.adapters.guest import Guest, instructions
from aerbench.adapters.guestbook import Guestbook, secret_of
from aerbench.adapters.preparing import Origin, Preparer
from aerbench.adapters.sequence import Split, TaskSequence
from aerbench.core.budget import BudgetChange, BudgetName
from aerbench.core.conditions import USUAL, Conditions
from aerbench.core.errors import InputError
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.machine import cores
from aerbench.core.model import ModelSpec
from aerbench.lab.arms import guest_arm
from aerbench.lab.job import Job
from aerbench.lab.spent_secrets import is_spent
from aerbench.lab.study import GuestKind
from aerbench.sandbox import chosen_sandbox
from aerbench.sandbox.toolkits import require_tools
from aerbench.suites import suite_named

Row = Mapping[str, Any]
"""What `rows` gives. A trainer may add columns."""
SECRET_VARIABLE = "AER_SECRET"
_SHARE_A_SECRET = (
    f"Give every process the same `secret`, or the same `out`, or set {SECRET_VARIABLE} for them all."
)


class Stream:
    _fresh_secret = staticmethod(fresh_secret)

    def __init__(
        self,
        source: str | PathLike[str],
        *,
        level: int | Mapping[int, int] | None = None,
        scale: int = 1,
        secret: str | None = None,
        out: str | PathLike[str] | None = None,
        ahead: int = 16,
        jobs: int | None = None,
        transform: Sequence[str] = (),
        conditions: Conditions = USUAL,
        budget: BudgetChange | BudgetName | None = None,
        **options: object,
    ) -> None:
        """`source` is a suite or a folder of tasks. A `level` of `{0: 0, 500: 1}` rises at the 500th task."""
        if secret is not None and not (isinstance(secret, str) and secret.strip()):
            raise InputError(
                "the secret is empty, or isn't text. Give some text, or leave it out for a fresh one."
            )
        if ahead < 0 or (jobs is not None and jobs < 1):
            raise InputError("`ahead` must be 0 or more, and `jobs` 1 or more.")
        secret = secret or os.environ.get(SECRET_VARIABLE)
        if not (secret or out) and os.environ.get("WORLD_SIZE", "1") != "1":
            raise InputError(f"each of this trainer's processes would draw other tasks. {_SHARE_A_SECRET}")
        self._arm = guest_arm("rl", budget=budget, transforms=transform, conditions=conditions)
        folder = None if out is None else Path(out)
        key = Key.from_secret(secret or (secret_of(folder) if folder else self._fresh_secret()))
        self._sequence = sequence = TaskSequence(
            source if isinstance(source, str) else Path(source),
            key,
            scale=scale,
            options={name: value for name, value in options.items() if value is not None},
        )
        self._levels = _schedule(sequence.usual_level if level is None else level)
        for each in self._levels.values():
            sequence.require_level(each)
        for suite in sequence.suites:
            suite_named(suite).require(conditions)
        require_tools(conditions.tools)
        chosen_sandbox()
        self._book = Guestbook(
            folder,
            tuple(sequence.folders),
            repeatable=bool(secret or sequence.folders),
            secret_spent=is_spent(key.fingerprint),
        )
        self._ahead = ahead
        self._ends: dict[Split, float] = {}
        """Of the rows that were asked for, past which nothing is prepared."""
        self._preparer = Preparer(jobs or cores(), room=4 * (ahead + 1))
        self._guests: weakref.WeakSet[Guest] = weakref.WeakSet()
        self.background = ThreadPoolExecutor(cores())
        """For opening and closing sandboxes while the caller goes on."""
        self._close = weakref.finalize(
            self, _close, self.background, self._preparer, self._guests, self._book
        )

    def rows(
        self,
        count: int | None = None,
        *,
        split: Split = "train",
        group: int = 1,
        start: int = 0,
        level: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Rows for `count` tasks from the `start`th, or without end, each `group` times over. None holds a secret.

        A `level` takes the place of the schedule. Test rows are otherwise at its last level.
        """
        if group < 1 or start < 0 or (count is not None and count < 0):
            raise InputError("`group` must be 1 or more, and `count` and `start` 0 or more.")
        self._ends[split] = max(self._ends.get(split, 0), math.inf if count is None else start + count)
        self._prepare(split, start, level)
        indices = counting(start) if count is None else range(start, start + count)
        return (self._row(split, index, level) for index in indices for _ in range(group))

    def size(self, split: Split = "train") -> int | None:
        """How many different tasks the split has. None where they are endless."""
        return self._sequence.size(split)

    def close(self) -> None:
        """Ends its processes and sandboxes, and writes the table of `out`."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_endless(self) -> bool:
        return self._sequence.is_endless

    def job(self, row: Row) -> Job:
        """Waits for the row's task, if it isn't ready, and has the next ones prepared."""
        if not self._close.alive:
            raise InputError("the stream is closed. Use its environments inside the `with` block.")
        if missing := [name for name in ("task", "split", "index", "level") if row.get(name) is None]:
            raise InputError(f"the row has no `{missing[0]}`. Make the trainer's dataset of `stream.rows()`.")
        split, index, level = row["split"], int(row["index"]), int(row["level"])
        origin = self._origin(split, index, level)
        if self._sequence.id_of(origin) != row["task"]:
            raise InputError(f"the row of task {row['task']} is from another stream. {_SHARE_A_SECRET}")
        self._preparer.prepare([origin])
        self._prepare(split, index + 1, None if level == self._level(split, index) else level)
        return Job(self._preparer.take(origin), replace(self._arm, name=split), place=index)

    def write_table(self) -> None:
        self._book.write_table()

    def seat(self, job: Job, kind: GuestKind, model: str | None = None) -> Guest:
        """Each split of a trainer's is an arm of its own, so that no figure or export mixes the two."""
        split = job.arm.name if kind != "inspect" and job.arm.name != "all" else None
        name = " ".join(filter(None, (kind, model, split)))
        arm = replace(self._arm, name=name, guest=kind, model=ModelSpec(model) if model else None)
        guest = self._book.seat(replace(job, arm=arm, passed=job.surfaces))
        self._guests.add(guest)
        return guest

    def _row(self, split: Split, index: int, level: int | None) -> dict[str, Any]:
        return {
            "prompt": [{"role": "system", "content": instructions()}, {"role": "user", "content": ""}],
            "task": self._sequence.id_of(self._origin(split, index, level)),
            "split": split,
            "index": index,
            "level": self._level(split, index) if level is None else level,
        }

    def _level(self, split: Split, index: int) -> int:
        return self._levels[max(start for start in self._levels if start <= index or split == "test")]

    def _origin(self, split: Split, index: int, level: int | None) -> Origin:
        return self._sequence.at(split, index, self._level(split, index) if level is None else level)

    def _prepare(self, split: Split, start: int, level: int | None) -> None:
        self._sequence.size(split)
        end = int(min(start + self._ahead, self._ends.get(split, math.inf)))
        self._preparer.prepare([self._origin(split, index, level) for index in range(start, end)])


class SharedStream(Stream):
    """For a framework that builds the same stream many times over. One process draws one fresh secret for them all."""

    _fresh_secret = staticmethod(cache(fresh_secret))


def _schedule(level: int | Mapping[int, int]) -> Mapping[int, int]:
    levels = dict(level) if isinstance(level, Mapping) else {0: level}
    if 0 not in levels or not all(isinstance(n, int) and n >= 0 for n in (*levels, *levels.values())):
        raise InputError(
            f"the level can't be {level!r:.80}. Give a whole number, or a schedule of the level from each task on, "
            "beginning with 0, as {0: 0, 500: 1}."
        )
    return levels


def _close(
    background: ThreadPoolExecutor, preparer: Preparer, guests: "weakref.WeakSet[Guest]", book: Guestbook
) -> None:
    # One of its own threads may drop the last reference to the stream, and can't wait for itself.
    with suppress(RuntimeError):
        background.shutdown()
    preparer.close()
    for guest in list(guests):
        guest.close()
    book.close()
