"""`aer export`."""

from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.files import write_tree
from aerbench.core.task import Task
from aerbench.suites.programs.halves import SUITE
from aerbench.suites.programs.programbench.export import exported


def export_programbench(task: str | PathLike[str], *, out: str | PathLike[str]) -> Path:
    """Writes `out/<id>`, and returns it."""
    loaded = Task.load(Path(task))
    if loaded.card.suite != SUITE:
        raise InputError(f"{task} is a {loaded.card.suite} task, and only a forged one has that layout.")
    folder = Path(out, loaded.card.id)
    write_tree(folder, exported(loaded))
    return folder
