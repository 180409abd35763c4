"""A sandbox that starts only once something must run in it. An agent that has tools alone never pays for one."""

import socket
from collections.abc import Callable, Sequence

from aerbench.core.files import Files, Tree, TreeLimits, under
from aerbench.core.sandbox import Handler, Result, Sandbox, Start, WallLimit


class LazySandbox:
    def __init__(self, start: Callable[[], Sandbox]) -> None:
        self._start = start
        self._started: Sandbox | None = None
        self._files: dict[str, bytes] = {}
        self._handler: Handler | None = None

    @property
    def _real(self) -> Sandbox:
        if self._started is None:
            self._started = self._start()
            self._started.write(self._files)
            if self._handler:
                self._started.expose(self._handler)
        return self._started

    def exec(self, command: str, *, seconds: WallLimit, cpu_seconds: float | None = None) -> Result:
        return self._real.exec(command, seconds=seconds, cpu_seconds=cpu_seconds)

    def run(self, argv: Sequence[str], files: Files, *, seconds: float, start: Start = Start()) -> Result:
        return self._real.run(argv, files, seconds=seconds, start=start)

    def expose(self, handler: Handler) -> None:
        self._handler = handler
        if self._started:
            self._started.expose(handler)

    def listener(self) -> socket.socket:
        return self._real.listener()

    def write(self, files: Files) -> None:
        if self._started:
            self._started.write(files)
        else:
            self._files.update(files)

    def read(self, folder: str, limits: TreeLimits = TreeLimits()) -> Tree:
        is_empty = not self._started and not (under(folder, self._files) if folder else self._files)
        return Tree() if is_empty else self._real.read(folder, limits)

    def cpu_seconds(self) -> float:
        return self._started.cpu_seconds() if self._started else 0.0

    def stop(self) -> None:
        if self._started:
            self._started.stop()

    def close(self) -> None:
        if self._started:
            self._started.close()
