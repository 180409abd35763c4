"""Where a run's tasks come from: a suite and a secret, or a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.protocols import Executor
from aerbench.core.task import Settings, Task, is_task
from aerbench.suites import SUITES, suite_named


@dataclass(frozen=True)
class Order:
    """For `count` tasks. They are the first of one endless sequence, whatever the count."""

    suite: str
    settings: Settings
    count: int
    key: Key

    def __post_init__(self) -> None:
        levels = suite_named(self.suite).levels
        if self.settings.level not in levels:
            known = ", ".join(map(str, levels))
            raise InputError(f"{self.suite} has no level {self.settings.level}. Choose from {known}.")
        if self.count < 1:
            raise InputError(f"a count of {self.count} makes no task. Give 1 or more.")


@dataclass(frozen=True)
class _Draw:
    index: int
    suite: str
    settings: Settings
    key: Key


def make_tasks(order: Order, parent: Path, executor: Executor) -> Iterator[tuple[int, Path]]:
    """Saves each task under `parent`, and yields its place in the sequence and its folder as it is ready."""
    settings = order.settings
    family = order.key.child(order.suite, settings.level, "base" if settings.base else "mutated")
    draws = (_Draw(index, order.suite, settings, family.child(index)) for index in range(order.count))
    for (index, task), _ in executor.map(_make, draws):
        yield index, task.save(parent)


def _make(draw: _Draw, _: Path) -> tuple[int, Task]:
    return draw.index, suite_named(draw.suite).make(draw.key, draw.settings)


def find_tasks(folder: Path) -> list[Path]:
    """The folder itself if it is a task, or else the tasks in it."""
    if not folder.is_dir():
        raise InputError(
            f"{str(folder)!r} is neither a suite nor a folder. The suites are {', '.join(SUITES)}."
        )
    found = [folder] if is_task(folder) else sorted(filter(is_task, folder.iterdir()))
    if not found:
        raise InputError(f"{folder} holds no task. Make some with `aer generate sim --out {folder}`.")
    return found
