"""`aer grade`."""

from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.files import Tree, TreeLimits, into, read_tree, write_tree
from aerbench.core.scores import Record, Scores
from aerbench.core.task import SUBMISSION, Task
from aerbench.suites import suite_named
from aerbench.suites.archaeology.grading.reimplementation import FOLDER
from aerbench.suites.programs.archives import unpacked
from aerbench.suites.programs.halves import ROOM, SUITE
from aerbench.suites.programs.programbench.foreign import grade_foreign, is_foreign
from aerbench.suites.programs.programbench.results import result_files

_ARCHIVES = (".tar.gz", ".tgz", ".tar")


def grade(
    task: str | PathLike[str], submission: str | PathLike[str], *, results: str | PathLike[str] | None = None
) -> Scores:
    """Grades a submission's folder or archive on a task's. Whatever is wrong with the submission is in `problems`.

    `results` is a folder that gets each test's result, as ProgramBench writes them.
    """
    folder = Path(task).resolve()
    if is_foreign(folder):
        name, scores = folder.name, grade_foreign(folder, _read_submission(Path(submission), ROOM))
    else:
        loaded = Task.load(Path(task))
        card, tree = loaded.card, _read_submission(Path(submission), loaded.card.room)
        if card.suite != SUITE and results is not None:
            raise InputError(f"a {card.suite} task has no results by test. Leave out --results.")
        if card.suite != SUITE and Path(submission).is_file():
            tree = Tree(into(FOLDER, tree.files), tree.problems)
        name, scores = card.id, suite_named(card.suite).grade(loaded, Record(tree), hidden=(folder,))
    if results is not None:
        write_tree(Path(results), result_files(name, scores))
    return scores


def _read_submission(path: Path, room: TreeLimits) -> Tree:
    # An agent can make its own `submission` a link, so the last step of the path is not followed either.
    if path.is_symlink():
        return Tree(problems=(f"{path} is a link, so it was left out. Give the folder itself.",))
    if path.is_file() and path.name.lower().endswith(_ARCHIVES) and path.stat().st_size <= room.total_bytes:
        return unpacked(path.read_bytes(), str(path), room)
    if not path.is_dir():
        return Tree(problems=(f"{path} is {'not a folder' if path.exists() else 'missing'}",))
    tree = read_tree(path, room)
    if (path / SUBMISSION).is_dir():
        hint = f"{path} holds a folder named {SUBMISSION}. If that is the submission, give its path."
        return Tree(tree.files, (hint, *tree.problems))
    return tree
