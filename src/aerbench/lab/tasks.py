"""Where a run's tasks come from: a suite and a secret, or a folder."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.protocols import Executor, Sequenced
from aerbench.core.task import FORGE, Settings, Task, is_task, read_card, task_id
from aerbench.suites import SUITES, suite_named


@dataclass(frozen=True)
class Draw:
    """One task that is yet to be made."""

    suite: str
    settings: Settings
    key: Key

    @property
    def id(self) -> str:
        return task_id(self.suite, self.settings, self.key)


def require_level(suite: str, level: int) -> None:
    levels = suite_named(suite).levels
    if level not in levels:
        raise InputError(f"{suite} has no level {level!r}. Choose from {', '.join(map(str, levels))}.")


def settled(suite: str, level: int, *, base: bool, scale: int, options: Mapping[str, object]) -> Settings:
    """As the suite takes them. An option that is None isn't given."""
    require_level(suite, level)
    given = sorted((name, str(value)) for name, value in options.items() if value is not None)
    asked = Settings(level, base, scale, tuple(given))
    kinds = [suite_named(suite).settled(in_turn(asked, place)) for place in range(len(_families(asked)))]
    return (
        _with_family(kinds[0], ",".join(each.option("family") or "" for each in kinds))
        if kinds[1:]
        else kinds[0]
    )


def in_turn(settings: Settings, place: int) -> Settings:
    """Those of the task at this place. Several families, with commas between them, take turns."""
    families = _families(settings)
    return _with_family(settings, families[place % len(families)]) if families[1:] else settings


def _families(settings: Settings) -> list[str]:
    return (settings.option("family") or "").split(",")


def _with_family(settings: Settings, family: str) -> Settings:
    return replace(settings, options=tuple(sorted({**dict(settings.options), "family": family}.items())))


def draws_of(suite: str, settings: Settings, count: int, root: Key) -> list[Draw]:
    return list(each_draw(suite, settings, count, root))


def each_draw(suite: str, settings: Settings, count: int, root: Key) -> Iterator[Draw]:
    """The first tasks of one endless sequence, whatever the count."""
    require_level(suite, settings.level)
    sequence = root.child(
        suite,
        settings.level,
        settings.scale,
        "base" if settings.base else "mutated",
        *chain(*settings.options),
    )
    if isinstance(kind := suite_named(suite), Sequenced):
        return (Draw(suite, settings, key) for key in kind.keys(sequence, settings, count))
    return (Draw(suite, in_turn(settings, index), sequence.child(index)) for index in range(count))


def size_of(suite: str, settings: Settings) -> int | None:
    """None where its tasks are endless."""
    return kind.size(settings) if isinstance(kind := suite_named(suite), Sequenced) else None


def make_tasks(draws: Iterable[Draw], parent: Path, executor: Executor) -> Iterator[Path]:
    """Saves each task under `parent` as it is ready."""
    return (task.save(parent) for task in executor.map(make_task, draws))


def make_task(draw: Draw) -> Task:
    return suite_named(draw.suite).make(draw.key, draw.settings)


def find_tasks(folder: Path, count: int | None) -> tuple[list[Path], list[Path]]:
    """The first `count` distinct tasks in the folder, which may itself be a task, and all of them."""
    if not folder.is_dir():
        raise InputError(
            f"{str(folder)!r} is neither a suite nor a folder. The suites are {', '.join(SUITES)}."
        )
    found = [folder] if is_task(folder) else sorted(filter(is_task, folder.iterdir()))
    if not found and (folder / FORGE).is_dir():
        raise InputError(
            f"{folder} is a forge that hasn't given a task. See `aer review {folder}`, or forge it again."
        )
    if not found:
        raise InputError(f"{folder} holds no task. Make some with `aer generate sim --out {folder}`.")
    distinct = list({read_card(task).id: task for task in found}.values())
    if count is not None and not 1 <= count <= len(distinct):
        raise InputError(f"{folder} holds {len(distinct)} task(s). Give a count from 1 to that, or none.")
    return distinct[:count], found
