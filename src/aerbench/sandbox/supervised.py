"""The sandbox contract, kept by a supervisor process inside and this object outside."""

import os
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

from aerbench.core.environment import REFUSED
from aerbench.core.errors import BenchError
from aerbench.core.files import Files, Tree, TreeLimits, into
from aerbench.core.sandbox import Handler, Result, Start, View, WallLimit
from aerbench.sandbox.channel import CPU, STOP, WIPE, Channel
from aerbench.sandbox.door import Door
from aerbench.sandbox.workspace import Unwritable, Workspace

_WORD_CHARACTERS = 30_000
"""The kernel takes 128 KiB in one argument, and a character may need four bytes."""
_RUN_FILES = TreeLimits()


class SupervisedSandbox:
    def __init__(self, channel: Channel, view: View, fixed: Files, wait: Callable[[], str]) -> None:
        """`fixed` includes the commands. `wait` waits for the supervisor's end and gives its last words."""
        self._channel = channel
        self._wait = wait
        self._running = threading.Lock()
        self._failing = threading.Lock()
        self._failure: BaseException | None = None
        self._clean = True
        self._closed = False
        disk, door, port = channel.greeting()
        with ExitStack() as stack:
            stack.callback(os.close, disk)
            listener = stack.enter_context(socket.socket(fileno=door))
            on_port = stack.enter_context(socket.socket(fileno=port))
            with closing(Workspace(disk, "fixed")) as folder:
                folder.write({name: fixed[name] for name in fixed.keys() - view.sealed}, mode=0o755)
                folder.write({name: fixed[name] for name in view.sealed}, mode=0o111)
            channel.ask(CPU)
            self._workspace = Workspace(disk, "workspace")
            self._door = Door(listener.dup(), view.commands, self._fail) if view.commands else None
            self._listener = on_port.dup() if view.port else None

    def exec(self, command: str, *, seconds: WallLimit, cpu_seconds: float | None = None) -> Result:
        with self._running:
            self._prepare()
            self._clean = False
            result = self._start(_shell(command), Start(), seconds, cpu_seconds, alone=False)
            self._raise_failure()
            return result

    def run(self, argv: Sequence[str], files: Files, *, seconds: float, start: Start = Start()) -> Result:
        with self._running:
            if not self._clean:
                self._wipe()
            self._prepare()
            self._clean = False
            try:
                self._workspace.write(into(start.folder, files) if start.folder else files)
            except Unwritable as error:
                return _refusal(str(error))
            ran = self._start(argv, start, seconds, None, alone=True)
            left = self._workspace.read(start.folder, _RUN_FILES).files
            self._wipe()
            self._raise_failure()
            return Result(ran.status, ran.stdout, ran.stderr, ran.seconds, ran.stopped, left)

    def expose(self, handler: Handler) -> None:
        if self._door:
            self._door.handler = handler

    def listener(self) -> socket.socket:
        if self._listener is None:
            raise BenchError("The sandbox has no listener, because its view names no port.")
        return self._listener

    def write(self, files: Files) -> None:
        self._settle()
        self._clean = False
        self._workspace.write(files)

    def read(self, folder: str, limits: TreeLimits = TreeLimits()) -> Tree:
        self._settle()
        return self._workspace.read(folder, limits)

    def cpu_seconds(self) -> float:
        return self._ask(CPU)

    def stop(self) -> None:
        self._ask(STOP)
        if self._door:
            self._door.settle()

    def close(self) -> None:
        with self._failing:
            if self._closed:
                return
            self._closed = True
        self._channel.hang_up()
        self._wait()
        if self._door:
            self._door.close()
        if self._listener:
            self._listener.close()
        with self._running:
            self._channel.close()
            self._workspace.close()

    def _start(
        self, argv: Sequence[str], start: Start, seconds: WallLimit, cpu_seconds: float | None, *, alone: bool
    ) -> Result:
        try:
            words = [word.encode() for word in argv]
            setting = [
                start.folder.encode(),
                *(f"{name}={value}".encode() for name, value in start.environment.items()),
            ]
        except UnicodeEncodeError:
            return _refusal("The command holds a lone surrogate, which is not text, so it was not run.")
        if b"\0" in b"".join(words + setting):
            return _refusal("The command holds a NUL, which no program can be given, so it was not run.")
        if not words:
            return _refusal("The command names no program.")
        try:
            return self._channel.command(words, setting, start.stdin, seconds, cpu_seconds, alone)
        except OSError:
            raise self._loss() from None

    def _wipe(self) -> None:
        """Goes on while the caller uses the result."""
        try:
            self._channel.tell(WIPE)
        except OSError:
            raise self._loss() from None
        self._clean = True

    def _prepare(self) -> None:
        self._settle()
        self._raise_failure()

    def _settle(self) -> None:
        if self._closed:
            raise self._loss()
        try:
            self._channel.settle()
        except OSError:
            raise self._loss() from None

    def _ask(self, question: bytes) -> float:
        try:
            return self._channel.ask(question)
        except OSError:
            raise self._loss() from None

    def _fail(self, error: BaseException) -> None:
        with self._failing, suppress(OSError):
            self._failure = self._failure or error
            self._channel.ask(STOP)

    def _raise_failure(self) -> None:
        with self._failing:
            failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _loss(self) -> BenchError:
        if self._closed:
            return BenchError("The sandbox was used after it was closed.")
        self._channel.hang_up()
        return BenchError(
            f"The sandbox ended unexpectedly ({self._wait()}). The machine may be short of memory."
        )


def _shell(command: str) -> list[str]:
    if len(command) <= _WORD_CHARACTERS:
        return ["bash", "-c", "--", command]
    words = [command[at : at + _WORD_CHARACTERS] for at in range(0, len(command), _WORD_CHARACTERS)]
    joined = "".join(f"${{{number}}}" for number in range(1, len(words) + 1))
    return ["bash", "-c", f'eval "set --; {joined}"', "bash", *words]


def _refusal(message: str) -> Result:
    return Result(REFUSED, b"", f"{message}\n".encode(errors="backslashreplace"), 0.0)
