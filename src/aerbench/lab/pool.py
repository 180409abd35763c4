"""The local executor: a pool of worker processes."""

import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from pathlib import Path
from typing import Self

from aerbench.core.errors import BenchError
from aerbench.core.protocols import Done, Job


class LocalPool:
    """Its workers end when it closes or when the driver dies, and their sandboxes end with them."""

    def __init__(self, workers: int) -> None:
        self._workers = workers

    def __enter__(self) -> Self:
        self._scratch = Path(tempfile.mkdtemp(prefix="aer-"))
        watched, self._lifeline = os.pipe()
        self._pool = ProcessPoolExecutor(
            self._workers, multiprocessing.get_context("fork"), _follow_driver, (watched, self._lifeline)
        )
        # The first job forks every worker. That is safe only now, before the caller starts any thread.
        self._pool.submit(int).result()
        os.close(watched)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._pool.shutdown()
        os.close(self._lifeline)
        self._pool.shutdown(cancel_futures=True)
        shutil.rmtree(self._scratch, ignore_errors=True)

    def map(self, work: Callable[[Job, Path], Done], jobs: Iterable[Job]) -> Iterator[tuple[Done, Path]]:
        waiting = iter(jobs)
        running: dict[Future[Done], Path] = {}
        try:
            while True:
                for job in islice(waiting, 2 * self._workers - len(running)):
                    folder = Path(tempfile.mkdtemp(dir=self._scratch))
                    running[self._pool.submit(work, job, folder)] = folder
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    folder = running.pop(future)
                    yield future.result(), folder
                    shutil.rmtree(folder, ignore_errors=True)
        except BrokenProcessPool:
            raise BenchError("a worker process died, perhaps for want of memory. Try fewer --jobs.") from None


def _follow_driver(watched: int, lifeline: int) -> None:
    def exit_when_cut() -> None:
        os.read(watched, 1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.close(lifeline)
    threading.Thread(target=exit_when_cut, daemon=True).start()
