"""Runs one program many times, in a sandbox for each core."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Self, TypeVar

from aerbench.core.errors import BenchError
from aerbench.core.sandbox import Sandbox
from aerbench.sandbox import open_sandbox

Item = TypeVar("Item")
Done = TypeVar("Done")
_MAX_LANES = 4
_OVERLOADED_SECONDS = 0.5


class Lanes:
    def __init__(self, open_one: Callable[[], Sandbox]) -> None:
        self.sandboxes: list[Sandbox] = []
        """Each is opened when there is first work for it."""
        self._open_one = open_one
        self._stack = ExitStack()
        self._most = min(len(os.sched_getaffinity(0)), _MAX_LANES)
        self._threads = self._stack.enter_context(ThreadPoolExecutor(self._most))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    def map(self, work: Callable[[Sandbox, Item], Done], items: Sequence[Item]) -> list[Done]:
        while len(self.sandboxes) < min(self._most, len(items)):
            self.sandboxes.append(self._stack.enter_context(closing(self._open_one())))
        done: dict[int, Done] = {}
        pending = enumerate(items)

        def lane(sandbox: Sandbox) -> None:
            for number, item in pending:
                done[number] = work(sandbox, item)

        list((self._threads.map if len(items) > 1 else map)(lane, self.sandboxes))
        return [done[number] for number in range(len(items))]


def require_a_fair_clock() -> None:
    """A time limit that an overloaded machine made a program miss is the bench's fault, and not a failed test."""
    with closing(open_sandbox()) as sandbox:
        idle = min(sandbox.run(("python3", "-c", ""), {}, seconds=3).seconds for _ in range(3))
    if idle > _OVERLOADED_SECONDS:
        raise BenchError(
            f"the machine is too busy to time a submission: Python took {idle:.1f} s to start. Use fewer --jobs."
        )
