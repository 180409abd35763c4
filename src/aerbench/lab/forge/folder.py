"""A task's folder while it is forged: the draft, the desk that a person edits, and at last the two halves."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.core.files import Files, read_tree, write_durably, write_tree
from aerbench.core.task import FORGE, Task, is_task
from aerbench.lab.forge.card import CARD, ForgeCard
from aerbench.lab.forge.desk import desk_of
from aerbench.lab.forge.draft import Draft
from aerbench.lab.run_folder import sole_use
from aerbench.suites.programs.halves import ROOM

PAGE = "card.html"


class ForgeFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.own = path / FORGE
        self.desk = self.own / "desk"
        self._draft = self.own / "draft.json"

    @contextmanager
    def locked(self) -> Iterator[None]:
        if (
            self.path.exists()
            and not (self.own / "lock").is_file()
            and (self.path.is_file() or any(self.path.iterdir()))
        ):
            raise InputError(f"{self.path} already holds something. Choose a new or empty folder for --out.")
        self.path.mkdir(parents=True, exist_ok=True)
        self.own.mkdir(mode=0o700, exist_ok=True)
        with sole_use(self.own):
            yield

    def draft(self) -> Draft | None:
        return (
            stored.load(Draft, self._draft.read_bytes(), name=str(self._draft))
            if self._draft.is_file()
            else None
        )

    def keep(self, draft: Draft) -> None:
        """The desk is written only for a task that waits, and before the draft says that it does."""
        if draft.verdict == "waiting":
            shutil.rmtree(self.desk, ignore_errors=True)
            write_tree(self.desk, desk_of(draft))
        (self.own / "build.log").write_text(draft.build_log, "utf-8")
        write_durably(self._draft, stored.dump(draft))

    def read_desk(self) -> Files:
        tree = read_tree(self.desk, ROOM)
        if tree.problems:
            raise InputError(f"{self.desk}: {tree.problems[0]}.")
        return tree.files

    def card(self) -> ForgeCard | None:
        """Of a task that is finished."""
        path = self.path / "private" / CARD
        return stored.read(ForgeCard, path) if is_task(self.path) else None

    def publish(self, task: Task, card: ForgeCard) -> None:
        """Its task.json comes last, so the folder is never a task by halves."""
        self.withdraw()
        with tempfile.TemporaryDirectory(dir=self.own) as scratch:
            made = replace(task, private={**task.private, CARD: stored.dump(card)}).save(Path(scratch))
            for name in ("public", "private", "task.json"):
                (made / name).rename(self.path / name)
        shutil.rmtree(self.desk, ignore_errors=True)

    def withdraw(self) -> None:
        (self.path / "task.json").unlink(missing_ok=True)
        for half in ("public", "private"):
            shutil.rmtree(self.path / half, ignore_errors=True)
