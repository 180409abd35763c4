"""Makes tasks before they are wanted, in processes of their own.

They are neither forks, which a trainer's threads and GPU make unsafe, nor `multiprocessing`'s spawns, which
would run its script again. Each is this module, and ends when its input does.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from aerbench.core.errors import AerError, BenchError
from aerbench.core.task import Task
from aerbench.lab.tasks import Draw, make_task

Origin = Draw | Path
"""A task that is yet to be made, or the folder of one."""


class Preparer:
    def __init__(self, workers: int, room: int) -> None:
        """It holds the `room` tasks that were last asked for."""
        self._workers, self._room = workers, room
        self._tasks: OrderedDict[Origin, Future[Task]] = OrderedDict()
        self._waiting: deque[Origin] = deque()
        self._change = threading.Condition()
        self._threads: list[threading.Thread] = []
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def prepare(self, origins: Iterable[Origin]) -> None:
        with self._change:
            for origin in origins:
                self._future(origin)

    def take(self, origin: Origin) -> Task:
        with self._change:
            future = self._future(origin)
            if origin in self._waiting:
                self._waiting.remove(origin)
                self._waiting.appendleft(origin)
        return future.result()

    def close(self) -> None:
        with self._change:
            self._closed = True
            for origin in self._waiting:
                self._tasks[origin].set_exception(BenchError("the stream was closed."))
            self._waiting.clear()
            for process in self._processes:
                if process.poll() is None:
                    # The compiler too, and gently, so that each removes its files.
                    os.killpg(process.pid, signal.SIGTERM)
            self._change.notify_all()
        for thread in self._threads:
            thread.join()

    def _future(self, origin: Origin) -> "Future[Task]":
        if self._closed:
            raise BenchError("the stream was used after it was closed.")
        known = self._tasks.get(origin)
        if known is None or (known.done() and known.exception()):
            self._tasks[origin] = Future()
            self._waiting.append(origin)
            self._change.notify()
            if len(self._threads) < min(self._workers, len(self._waiting)):
                self._threads.append(threading.Thread(target=self._work, daemon=True))
                self._threads[-1].start()
        self._tasks.move_to_end(origin)
        spare = max(0, len(self._tasks) - self._room)
        for old in [each for each in list(self._tasks)[:spare] if self._tasks[each].done()]:
            del self._tasks[old]
        return self._tasks[origin]

    def _work(self) -> None:
        process = None
        while True:
            with self._change:
                self._change.wait_for(lambda: self._waiting or self._closed)
                if self._closed:
                    break
                origin = self._waiting.popleft()
                future = self._tasks[origin]
                if isinstance(origin, Draw) and (process is None or process.poll() is not None):
                    self._processes.add(process := _start())
            try:
                future.set_result(Task.load(origin) if isinstance(origin, Path) else _ask(process, origin))
            except Exception as error:
                future.set_exception(error)
        if process:
            with suppress(OSError):
                process.communicate()


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
    )


def _ask(process: "subprocess.Popen[bytes] | None", draw: Draw) -> Task:
    assert process
    assert process.stdin
    assert process.stdout
    try:
        pickle.dump(draw, process.stdin)
        process.stdin.flush()
        made: Task | AerError = pickle.load(process.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        raise BenchError(f"the process that was making task {draw.id} ended with {process.wait()}.") from None
    if isinstance(made, AerError):
        raise made
    return made


def _serve() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    # A plug-in's generator may print.
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError):
        while True:
            draw = pickle.load(sys.stdin.buffer)
            try:
                made: Task | AerError = make_task(draw)
            except AerError as error:
                made = error
            replies.write(pickle.dumps(made))


if __name__ == "__main__":
    _serve()
