"""`aer grade`."""

from os import PathLike
from pathlib import Path

from aerbench.core.files import Tree, read_tree
from aerbench.core.scores import Record, Scores
from aerbench.core.task import SUBMISSION, Task
from aerbench.suites import suite_named


def grade(task: str | PathLike[str], submission: str | PathLike[str]) -> Scores:
    """Grades a submission's folder on a task's. Whatever is wrong with the submission is in `problems`."""
    loaded = Task.load(Path(task))
    record = Record(_read_submission(Path(submission)))
    return suite_named(loaded.card.suite).grade(loaded, record, hidden=(Path(task).resolve(),))


def _read_submission(folder: Path) -> Tree:
    # An agent can make its own `submission` a link, so the last step of the path is not followed either.
    if folder.is_symlink():
        return Tree(problems=(f"{folder} is a link, so it was left out. Give the folder itself.",))
    if not folder.is_dir():
        return Tree(problems=(f"{folder} is {'not a folder' if folder.exists() else 'missing'}",))
    tree = read_tree(folder)
    if (folder / SUBMISSION).is_dir():
        hint = f"{folder} holds a folder named {SUBMISSION}. If that is the submission, give its path."
        return Tree(tree.files, (hint, *tree.problems))
    return tree
