"""One episode's hooks, as a process in a sandbox. Nothing that it says is trusted."""

import ast
import json
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from aerbench.core.errors import AgentCrashed, BenchError
from aerbench.core.sandbox import Limits, Sandbox, View
from aerbench.sandbox import open_sandbox

SECONDS = 10
"""Of its own, for one run of a hook. The time that tools and the model take isn't counted."""
_MOST_REQUESTS = 1000
_MOST_BYTES = 2**20
_PORT = 7000
_START_SECONDS = 60
_LIMITS = Limits(memory_bytes=2**30, processes=32, disk_bytes=64 * 2**20)
_HOST = (files(__package__) / "hook_host.py.txt").read_bytes()

_idle: list[tuple[tuple[int, tuple[Path, ...]], Sandbox]] = []
"""Starting a sandbox costs more than the rest of a short episode. One is wiped after each run, and used again."""
_taking = threading.Lock()


class HookProcess:
    def __init__(
        self, hooks: Sequence[tuple[str, str]], hidden: tuple[Path, ...], seconds_left: Callable[[], float]
    ) -> None:
        self._key, self._seconds_left = (os.getpid(), hidden), seconds_left
        self._sandbox = _taken(self._key) or open_sandbox(View(hidden=hidden, port=_PORT), _LIMITS)
        self._cpu_before = self._sandbox.cpu_seconds()
        self._thread = threading.Thread(target=self._host, daemon=True)
        self._thread.start()
        self._unread = b""
        try:
            self._sandbox.listener().settimeout(_START_SECONDS)
            self._line, _ = self._sandbox.listener().accept()
        except OSError:
            self._sandbox.close()
            raise BenchError(
                "the sandbox of the harness's hooks didn't start. The machine may be too busy."
            ) from None
        try:
            defined = self._exchange(list(hooks), lambda _: None)
        except BaseException:
            self.close()
            raise
        self.defined = defined if isinstance(defined, list) else []

    def run(
        self, hook: str, arguments: Sequence[object], serve: Callable[[Sequence[object]], object]
    ) -> object:
        """`serve` answers what the hook asks for on its way."""
        return self._exchange((hook, tuple(arguments)), serve)

    def close(self) -> float:
        """Gives the CPU time that the hooks took."""
        self._sandbox.stop()
        self._line.close()
        self._thread.join()
        # A connection that the hooks left waiting must not pass for the next episode's.
        listener = self._sandbox.listener()
        listener.setblocking(False)
        with suppress(BlockingIOError):
            while True:
                listener.accept()[0].close()
        spent = self._sandbox.cpu_seconds() - self._cpu_before
        with _taking:
            _idle.append((self._key, self._sandbox))
        return spent

    def _host(self) -> None:
        with suppress(BenchError):
            argv = ["python3", "-I", "-S", "host.py", str(_PORT)]
            self._sandbox.run(argv, {"host.py": _HOST}, seconds=float("inf"))

    def _exchange(self, message: object, serve: Callable[[Sequence[object]], object]) -> object:
        left = float(SECONDS)
        for _ in range(_MOST_REQUESTS):
            started = time.monotonic()
            request = self._said(message, started + min(left, self._seconds_left()))
            left -= time.monotonic() - started
            match request:
                case ["done", value]:
                    return value
                case ["failed", reason]:
                    raise AgentCrashed(f"the harness's hooks failed: {str(reason)[:300]}")
            message = serve(request)
        raise AgentCrashed(f"one run of a hook made more than {_MOST_REQUESTS:,} requests")

    def _said(self, message: object, deadline: float) -> list[object]:
        """Its reply to the message, as JSON could hold it."""
        try:
            self._wait_until(deadline).sendall(ascii(message).encode() + b"\n", socket.MSG_NOSIGNAL)
            while b"\n" not in self._unread:
                if len(self._unread) > _MOST_BYTES:
                    raise AgentCrashed(f"a hook gave more than {_MOST_BYTES:,} bytes at once")
                self._unread += self._wait_until(deadline).recv(2**16) or _ended()
        except TimeoutError:
            raise AgentCrashed(f"a hook ran past its {SECONDS} seconds, or the episode's time") from None
        except OSError:
            raise AgentCrashed("the harness's hooks ended, or passed a limit of their sandbox") from None
        line, _, self._unread = self._unread.partition(b"\n")
        try:
            return list(json.loads(json.dumps(ast.literal_eval(line.decode()), allow_nan=False)))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise AgentCrashed("a hook gave something that is neither text nor a JSON value") from None

    def _wait_until(self, deadline: float) -> socket.socket:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._line.settimeout(seconds)
        return self._line


def _ended() -> bytes:
    raise ConnectionError


def _taken(key: tuple[int, tuple[Path, ...]]) -> Sandbox | None:
    """Those that a fork inherited are its parent's to close."""
    with _taking:
        while _idle:
            found, sandbox = _idle.pop()
            if found == key:
                return sandbox
            if found[0] == key[0]:
                sandbox.close()
    return None
