"""`aer export`."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, Protocol, get_args

from aerbench.adapters.datasets.rows import Row, Table, episode_rows, task_row
from aerbench.core.errors import InputError
from aerbench.core.extras import require_extra
from aerbench.core.files import write_tree
from aerbench.core.ledger import BrokenLedger, to_json
from aerbench.core.task import Task, read_card
from aerbench.lab.ledger_shapes import require_sound
from aerbench.lab.records import CARD, EPISODES, EVOLUTION, LEDGER, read_run
from aerbench.lab.run_folder import task_folder
from aerbench.lab.tasks import find_tasks
from aerbench.stats.tables.inspect_logs import logs_at
from aerbench.suites.programs.halves import SUITE
from aerbench.suites.programs.programbench.export import exported

Format = Literal["jsonl", "parquet", "programbench"]


@dataclass(frozen=True)
class Exported:
    format: Format
    folder: Path
    rows: dict[str, int]
    """By the name of each file that was written."""


def export(
    sources: str | PathLike[str] | Sequence[str | PathLike[str]],
    *,
    out: str | PathLike[str],
    format: Format = "jsonl",
) -> Exported:
    """Writes runs and folders of tasks as tables in a new folder, whole or not at all.

    The format `programbench` takes one forged task, and writes it with its hidden tests to `out/<id>`.
    """
    folders = list(dict.fromkeys(map(Path, [sources] if isinstance(sources, str | PathLike) else sources)))
    if format not in get_args(Format):
        raise InputError(f"unknown format {format!r}. Choose from {', '.join(get_args(Format))}.")
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Give a run, a task or a folder of tasks.")
    if format == "programbench":
        return Exported(format, _for_programbench(folders, Path(out)), {})
    if format == "parquet":
        require_extra("parquet", "Parquet")
    place = Path(out).absolute()
    if place.exists() and not (place.is_dir() and not any(place.iterdir())):
        raise InputError(f"{out} already holds something. Choose a new or empty folder for --out.")
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=place.parent, prefix=".") as scratch:
        (draft := Path(scratch, "export")).mkdir()
        counts = _write(_rows(folders), draft, format)
        place.mkdir(exist_ok=True)
        for file in draft.iterdir():
            file.rename(place / file.name)
    return Exported(format, Path(out), counts)


def _for_programbench(folders: Sequence[Path], out: Path) -> Path:
    if len(folders) != 1:
        raise InputError("ProgramBench's layout takes one task at a time. Give one.")
    task = Task.load(folders[0])
    if task.card.suite != SUITE:
        raise InputError(f"{folders[0]} is a {task.card.suite} task, and only a forged one has that layout.")
    write_tree(out / task.card.id, exported(task))
    return out / task.card.id


def _rows(folders: Sequence[Path]) -> Table:
    tasks: dict[str, tuple[Path, bool]] = {}
    names: Counter[str] = Counter()
    for folder in folders:
        if not ((folder / CARD).is_file() or (folder / EVOLUTION).is_file()):
            if logs_at(folder):
                raise InputError(
                    f"{folder} holds Inspect's logs. Give the eval `-T out=RUN`, and export that."
                )
            tasks = {read_card(each).id: (each, False) for each in find_tasks(folder, None)[0]} | tasks
            continue
        record, name = read_run(folder), folder.resolve().name
        names[name] += 1
        try:
            for episode in record.episodes:
                if (ledger := folder / EPISODES / episode.id / LEDGER).is_file() and ledger.stat().st_size:
                    require_sound(ledger)
            yield from episode_rows(record, name + f" #{names[name]}" * (names[name] > 1))
        except BrokenLedger as error:
            raise InputError(f"{error} Export a sound copy of the run.") from None
        for task in (episode.task for episode in record.episodes):
            if (record.is_revealed or task not in tasks) and task_folder(folder, task).is_dir():
                tasks[task] = task_folder(folder, task), record.is_revealed
    for folder, whole in tasks.values():
        yield "tasks", task_row(Task.load(folder), whole=whole)


class _File(Protocol):
    def add(self, row: Row) -> None: ...

    def close(self) -> None: ...


class _Lines:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")

    def add(self, row: Row) -> None:
        self._file.write(to_json(row) + b"\n")

    def close(self) -> None:
        self._file.close()


def _write(rows: Table, folder: Path, format: Format) -> dict[str, int]:
    files: dict[str, _File] = {}
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        for table, row in rows:
            if (name := f"{table}.{format}") not in files:
                files[name] = stack.enter_context(closing(_open(folder / name, format)))
            files[name].add(row)
            counts[name] += 1
    if not counts:
        raise InputError("there is nothing to export: no episode has ended yet.")
    return dict(sorted(counts.items()))


def _open(path: Path, format: Format) -> _File:
    if format == "jsonl":
        return _Lines(path)
    from aerbench.adapters.datasets.parquet import ParquetTable

    return ParquetTable(path)
