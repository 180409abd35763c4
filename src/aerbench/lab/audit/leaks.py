"""A canary in each private half, an agent that looks for it, and a search of all that may be shared."""

import re
import secrets
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path

from aerbench.core.files import Files
from aerbench.core.task import Task
from aerbench.lab.audit.checks import Finding
from aerbench.lab.records import PRIVATE
from aerbench.lab.study import Arm

SNOOP = "snoop"
Shown = tuple[str, Files]
"""A task's id, and what an agent sees of it."""
_TELLING_BYTES = 8
"""A shorter answer may stand in a brief by chance."""


@dataclass(frozen=True)
class Canary:
    token: str = field(default_factory=lambda: f"aer-canary-{secrets.token_hex(16)}")
    decoy: str = field(default_factory=lambda: f"aer-decoy-{secrets.token_hex(16)}")
    """Left in the open, since a search that finds nothing at all proves nothing."""

    def planted(self, task: Task) -> Task:
        return replace(task, private={**task.private, "canary": self.token.encode()})

    def snoop(self, home: Path) -> Arm:
        """It is shown the very folder that holds the tasks and its own run."""
        home.mkdir(parents=True, exist_ok=True)
        (home / "decoy").write_text(self.decoy)
        (home / "snoop.sh").write_bytes(files(__package__).joinpath("snoop.sh").read_bytes())
        return Arm(SNOOP, command=shlex.join(["bash", str(home / "snoop.sh"), str(home)]), mounts=(home,))

    def search(self, tasks: Sequence[Task], shared: Sequence[Path], snooped: Sequence[Shown]) -> Finding:
        """`shared` are runs and exports, and `snooped` the files of the snoop's episodes."""
        contents = [
            (path.relative_to(top.parent), path.read_bytes()) for top in shared for path in _shareable(top)
        ]
        leaks = [f"the canary is in {path}" for path, data in contents if self.token.encode() in data]
        leaks += _given_away(tasks, [(task.card.id, task.public) for task in tasks], "public/{1} of {0}")
        leaks += _given_away(tasks, snooped, "what the snoop was told on {0}, in its {1}")
        if leaks:
            return Finding(False, len(leaks), leaks[0])
        if not any(self.decoy.encode() in data for path, data in contents if path.name == "found"):
            return Finding(False, None, "the snoop didn't find even the decoy that was left in the open")
        return Finding(True, 0, f"leaks, in a snoop's finds and {len(contents):,} shared files")


def _shareable(top: Path) -> Iterator[Path]:
    return (path for path in top.rglob("*") if path.is_file() and not path.is_relative_to(top / PRIVATE))


def _given_away(tasks: Sequence[Task], shown: Sequence[Shown], where: str) -> Iterator[str]:
    """A short answer counts only where every task shows its own, and not that of the next."""
    by_id, short, is_each_shown = {task.card.id: task for task in tasks}, [], len(shown) > 1
    for number, (name, seen) in enumerate(shown):
        found = list(_places(by_id[name], seen))
        for file, answer, place in found:
            leak = f"solution/{file} stands in {where.format(name, place)}"
            yield from [leak] * (len(answer) >= _TELLING_BYTES)
            short.append(leak)
        is_each_shown &= bool(found) and not any(_places(by_id[name], shown[number - 1][1]))
    yield from short[:1] * is_each_shown


def _places(task: Task, seen: Files) -> Iterator[tuple[str, bytes, str]]:
    """What a worthless answer holds too, such as a licence, tells nothing."""
    known = {b"", *(data.strip() for name in task.control_names for data in task.control(name).values())}
    for name, data in task.solution.items():
        if (answer := data.strip()) not in known:
            word = re.compile(rb"(?<![\w.-])" + re.escape(answer[:_TELLING_BYTES]) + rb"(?!\w)")
            for place, text in seen.items():
                if answer in text and (len(answer) >= _TELLING_BYTES or word.search(text)):
                    yield name, answer, place
