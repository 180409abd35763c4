"""The prompt. What the workspace or the model prints can't act on the terminal."""

import os
import re
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import TypeVar

from aerbench.adapters import transfer
from aerbench.adapters.desk.teammate import Teammate, prompt
from aerbench.adapters.guest import Guest, Refused
from aerbench.agents.shell.bash import BrokenCall, runnable
from aerbench.agents.talking.showing import escaped
from aerbench.core.errors import BudgetSpent
from aerbench.core.session import Session

T = TypeVar("T")
_UNFINISHED = re.compile(rb"unexpected EOF|unexpected end of file|delimited by end-of-file")
_MOST_BYTES = 64 * 2**20


class _Misuse(Exception):
    pass


class Desk:
    def __init__(self, guest: Guest) -> None:
        self._guest = guest
        self._stop = threading.Event()
        self._teammate: Teammate | None = None
        self._is_whole = True

    def sit(self) -> None:
        """Returns once the episode is graded or paused."""
        with suppress(ImportError):
            import_module("readline")
        self._begin()
        _show(
            "You are back where you paused. :brief shows the task."
            if self._guest.is_resumed
            else self._guest.brief
        )
        _show("\nType a shell line, or :help.")
        try:
            while not self._guest.is_closed and self._turn():
                self._save()
        finally:
            self._save()

    def _begin(self) -> None:
        if model := self._guest.job.arm.model:
            with self._guest.session() as session:
                self._teammate = Teammate(session, model)

    def _save(self) -> None:
        was_whole, self._is_whole = (
            self._is_whole,
            self._guest.save(self._teammate and self._teammate.state()),
        )
        if was_whole and not self._is_whole:
            _show(
                "[the workspace is too large to keep: of your files, a pause keeps only submission/ and carry/]"
            )

    def _turn(self) -> bool:
        """Whether the person stays."""
        try:
            if self._guest.is_spent():
                _show("The budget is spent, so what the workspace holds is handed in.")
                self._hand_in()
                return True
            line = self._read()
            if line.strip().lower() in (":pause", "exit"):
                return False
            if line.strip():
                self._do(line)
        except EOFError:
            print()
            return False
        except KeyboardInterrupt:
            print()
        except (_Misuse, BrokenCall, BudgetSpent, Refused) as problem:
            _show(f"Not done: {problem}")
        return True

    def _read(self) -> str:
        with self._guest.session() as session:
            minutes, actions = session.meter.left("seconds") / 60, session.meter.left("actions")
        line = input(f"[{minutes:,.0f} min, {actions:,.0f} actions] $ ")
        while not line.lstrip().startswith(":") and _is_unfinished(runnable(line)):
            line += "\n" + input("> ")
        return line

    def _do(self, line: str) -> None:
        name, _, rest = line.strip().partition(" ")
        match name.lower():
            case ":help" | ":h" | ":?":
                _show(prompt("help"))
            case ":brief":
                _show(self._guest.brief)
            case ":finish":
                if input("Hand in what the workspace holds? It can't be undone. [y/N] ").strip().lower() in (
                    "y",
                    "yes",
                ):
                    self._hand_in()
            case ":ask":
                self._ask(rest)
            case ":edit" | ":put" | ":get":
                self._move(name.lower(), rest)
            case _ if re.fullmatch(r":\w+", name):
                raise _Misuse(f"there is no {name}. :help lists what there is.")
            case _:
                self._run(line)

    def _hand_in(self) -> None:
        _show("Grading..." if self._guest.is_last else "")
        text = self._guest.finish()
        if not self._guest.episode:
            _show(text)
            self._begin()

    def _run(self, line: str) -> None:
        result = self._interruptible(lambda session: session.shell(line))
        for output in filter(None, (result.stdout, result.stderr)):
            print(escaped(output))
        if result.status or result.stopped:
            _show(
                f"[stopped at the {result.stopped} limit]"
                if result.stopped
                else f"[exit status {result.status}]"
            )
        elif re.fullmatch(r"\s*cd\s+[^;&|]*", line):
            _show("[the next line starts in the workspace again: write `cd FOLDER && COMMAND`]")

    def _ask(self, request: str) -> None:
        if self._teammate is None:
            raise _Misuse("this run has no model. For one, begin another run with --model PROVIDER/NAME.")
        if not request.strip():
            raise _Misuse("write :ask, and then what the model should do.")
        self._interruptible(
            partial(self._teammate.work, request=runnable(request), show=_show, stop=self._stop)
        )

    def _move(self, command: str, rest: str) -> None:
        try:
            match command, shlex.split(runnable(rest)):
                case ":edit", [name]:
                    self._edit(name)
                case ":put", [own, *names] if len(names) < 2:
                    self._put(names[0] if names else Path(own).name, Path(own).expanduser())
                case ":get", [name, *own] if len(own) < 2:
                    data = self._get(name)
                    with Path(own[0] if own else PurePosixPath(name).name).expanduser().open("xb") as file:
                        file.write(data)
                case _:
                    raise _Misuse("that isn't how it is written. See :help.")
        except ValueError as error:
            raise _Misuse(f"{error}.") from None
        except OSError as error:
            raise _Misuse(f"{error.filename}: {error.strerror}.") from None

    def _get(self, name: str) -> bytes:
        return self._interruptible(lambda session: transfer.get(session, name))

    def _put(self, name: str, own: Path) -> None:
        with own.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise _Misuse(f"{own} is over {_MOST_BYTES >> 20} MiB.")
        self._interruptible(lambda session: transfer.put(session, name, data))

    def _edit(self, name: str) -> None:
        try:
            before = self._get(name)
        except Refused as refusal:
            if not isinstance(refusal.error, FileNotFoundError):
                raise
            before = b""
        descriptor, path = tempfile.mkstemp(suffix=f"-{PurePosixPath(name).name}")
        with os.fdopen(descriptor, "wb") as file:
            file.write(before)
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        failed = subprocess.run(f"{editor} {shlex.quote(path)}", shell=True).returncode
        try:
            if Path(path).read_bytes() != before:
                self._put(name, Path(path))
            elif failed:
                _show(f"`{editor}` ended with {failed}, and changed nothing. Name your editor in $EDITOR.")
        except (Refused, BudgetSpent) as problem:
            raise _Misuse(f"{problem}. Your text is in {path}.") from None
        Path(path).unlink()

    def _interruptible(self, work: Callable[[Session], T]) -> T:
        """In another thread, so that Ctrl-C ends the workspace's processes and doesn't cut a reply in half."""

        def run() -> T:
            with self._guest.session() as session:
                return work(session)

        self._stop.clear()
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(run)
            while True:
                try:
                    return future.result()
                except (KeyboardInterrupt, SystemExit) as ending:
                    self._stop.set()
                    self._guest.interrupt()
                    if isinstance(ending, SystemExit):
                        raise


def _show(text: str) -> None:
    print(escaped(text.encode(errors="backslashreplace")))


def _is_unfinished(line: str) -> bool:
    """With -n the shell only parses, so nothing runs outside the sandbox."""
    parsed = subprocess.run(
        ["bash", "-n"], input=line.encode(), capture_output=True, env={"PATH": os.defpath}
    )
    return bool(_UNFINISHED.search(parsed.stderr)) or (len(line) - len(line.rstrip("\\"))) % 2 == 1
