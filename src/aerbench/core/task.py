"""A task: a public half for the agent and a private half for the grader."""

import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from aerbench.core import stored
from aerbench.core.budget import Budget
from aerbench.core.conditions import USUAL, Conditions
from aerbench.core.errors import InputError
from aerbench.core.files import Files, TreeLimits, into, is_native, read_tree, sync_tree, under, write_tree
from aerbench.core.keys import Key

BRIEF = "TASK.md"
SUBMISSION = "submission"
"""The workspace's folder that is graded."""
CARRY = "carry"
"""The workspace's folder that passes from one episode of a series to the next."""
FORGE = "forge"
"""In a forged task's folder, the forge's own. It is as private as the private half."""
MAX_SCALE = 10
_CARD = "task.json"
_NOT_IN_AN_ID = ("forged", "questions", "documents", "tolerance", "encoding", "decimal")
_HALF = TreeLimits(entries=60_000, depth=40, file_bytes=2**28, total_bytes=2**30)


@dataclass(frozen=True)
class Settings:
    """What a suite is asked to make."""

    level: int = 2
    base: bool = False
    """The unmutated program, which the manual describes."""
    scale: int = 1
    """Multiplies a task's fields and rules."""
    options: tuple[tuple[str, str], ...] = ()
    """Those that only some suites take, such as `family`, in the order of their names."""

    def option(self, name: str) -> str | None:
        return dict(self.options).get(name)

    def __post_init__(self) -> None:
        if not 1 <= self.scale <= MAX_SCALE:
            raise InputError(f"there is no scale {self.scale}. Choose from 1 to {MAX_SCALE}.")


@dataclass(frozen=True)
class Handover:
    """The terms on which one episode of a series follows another."""

    carry_bytes: int | None = None
    """With a limit, the carry is cut to it, and is stored for the grader with the submission of the time."""
    budget: Literal["shared", "in parts", "afresh"] = "shared"
    """`in parts` releases an equal part with each episode. `afresh` gives each the whole."""
    keeps_evidence: bool = False
    """Experiments keep their numbers, and a later episode may look one up."""


@dataclass(frozen=True)
class Card:
    """What anybody may know of a task."""

    id: str
    suite: str
    settings: Settings
    budget: Budget
    """For a series, of all its episodes together."""
    episodes: int = 1
    """More than one make a series."""
    handover: Handover = Handover()
    judges_state: bool = False
    """Its work is done in the environment, so an agent that hands nothing in hasn't given up."""
    conditions: Conditions = USUAL
    """A stored task has the usual ones. `Suite.staged` gives it an arm's."""
    room: TreeLimits = TreeLimits()
    """For a submission."""
    cluster: str | None = None
    """Tasks that share one, such as the variants of a program, aren't independent of each other."""

    def __post_init__(self) -> None:
        # The id names a folder, and may come from somebody else's file.
        if not re.fullmatch(r"[\w-][\w.-]{0,99}", self.id):
            raise ValueError(f"the id {self.id!r} is not a plain name")


@dataclass(frozen=True)
class Task:
    card: Card
    public: Files
    private: Files
    """Holds a perfect submission in `solution/`, and submissions of known worth in `controls/<name>/`."""

    @property
    def solution(self) -> Files:
        return under("solution", self.private)

    @property
    def control_names(self) -> list[str]:
        return list(
            dict.fromkeys(path.split("/")[1] for path in self.private if path.startswith("controls/"))
        )

    def control(self, name: str) -> Files:
        return under(f"controls/{name}", self.private)

    def secret_file(self, name: str) -> bytes:
        if name not in self.private:
            raise InputError(f"task {self.card.id} has no private/{name}. Generate it again.")
        return self.private[name]

    def files(self, episode: int = 0) -> Files:
        """What a workspace begins with: the public half, unless the private half has others for this episode."""
        return under(own_files(episode), self.private) or self.public

    def brief(self, budget: Budget, episode: int = 0) -> str:
        """The brief, stating the budget that is in force. Those of a series' later episodes are private until then."""
        text = self.secret_file(later_brief(episode)) if episode else self.public[BRIEF]
        return text.decode().replace(self.card.budget.describe(), budget.describe())

    def save(self, parent: Path) -> Path:
        """Writes `parent/<id>`, whole or not at all. An equal task that is already there is kept."""
        folder = parent / self.card.id
        if folder.exists():
            if Task.load(folder) != self:
                raise InputError(f"{folder} holds something else. Remove it, or choose another --out.")
            return folder
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=".") as scratch:
            draft = Path(scratch, "task")
            files = {**into("public", self.public), **into("private", self.private)}
            write_tree(draft, {_CARD: stored.dump(self.card), **files})
            for name in (name for name, data in files.items() if is_native(data)):
                (draft / name).chmod(0o755)
            (draft / "private").chmod(0o700)
            sync_tree(draft)
            shutil.move(draft, folder)
        return folder

    @classmethod
    def load(cls, folder: Path) -> "Task":
        card = read_card(folder)
        public, private = _read_half(folder / "public"), _read_half(folder / "private")
        if BRIEF not in public:
            raise InputError(f"{folder} has no public/{BRIEF}. Generate the task again.")
        return cls(card, public, private)


def task_id(suite: str, settings: Settings, key: Key) -> str:
    scale = f"-x{settings.scale}" * (settings.scale > 1)
    options = "".join(
        f"-{value}" if name == "family" else f"-{name[0]}{value}"
        for name, value in settings.options
        if name not in _NOT_IN_AN_ID
    )
    return f"{suite}{options}-l{settings.level}{scale}{'-base' * settings.base}-{key.fingerprint[:12]}"


def later_brief(episode: int) -> str:
    """Its path in the private half. Episodes count from 0."""
    return f"briefs/{episode + 1}.md"


def own_files(episode: int) -> str:
    """Their folder in the private half."""
    return f"workspaces/{episode + 1}"


def is_task(folder: Path) -> bool:
    return (folder / _CARD).is_file()


def read_card(folder: Path) -> Card:
    if not is_task(folder):
        raise InputError(
            f"{folder} is not a task: it has no {_CARD}. Give a folder made by `aer generate` or `aer forge`."
        )
    return stored.read(Card, folder / _CARD)


def _read_half(half: Path) -> Files:
    if not half.is_dir():
        raise InputError(f"{half} is missing. A task needs both its halves to be run or graded.")
    if not os.access(half, os.R_OK | os.X_OK):
        raise InputError(
            f"{half} is closed to this user. Run as its owner, or have its owner open it with chmod."
        )
    tree = read_tree(half, _HALF)
    if tree.problems:
        raise InputError(f"{half}: {tree.problems[0]}. Generate the task again.")
    return tree.files
