"""A Dask scheduler and its workers, as processes of their own on 127.0.0.1."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

DASK = Path(sys.executable).with_name("dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LoopbackCluster:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self.file = str(folder / "scheduler.json")
        self.workers: list[int] = []
        self.scheduler = self._start("scheduler", "Scheduler at", "--port", "0")

    def add_worker(self) -> None:
        disk = str(self._folder / f"disk-{len(self.workers)}")
        options = ("--nthreads", "1", "--no-nanny", "--local-directory", disk)
        self.workers.append(self._start("worker", "Registered to", *options))

    def _start(self, kind: str, ready: str, *options: str) -> int:
        log = self._folder / f"{kind}-{len(self.workers)}.log"
        with log.open("w") as file:
            line = [DASK, kind, *LOOPBACK, "--scheduler-file", self.file, *options]
            process = self._stack.enter_context(subprocess.Popen(line, stdout=file, stderr=file))
        self._stack.callback(process.kill)
        while ready not in log.read_text() or not Path(self.file).exists():
            if process.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.05)
        return process.pid


@contextmanager
def loopback_cluster(folder: Path) -> Iterator[LoopbackCluster]:
    with ExitStack() as stack:
        yield LoopbackCluster(folder, stack)
