"""The local executors: processes for work that computes, and threads for episodes that wait on a model."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, Self

from aerbench.core.errors import BenchError
from aerbench.core.protocols import Done, Job


def as_they_finish(
    submit: Callable[[Job], Future[Done]], jobs: Iterable[Job], most: Callable[[], int]
) -> Iterator[Done]:
    """`most` is asked again each second, since workers may come and go."""
    waiting = iter(jobs)
    running: set[Future[Done]] = set()
    while running := running | set(map(submit, islice(waiting, max(0, most() - len(running))))):
        finished, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
        # Results come before a failure, so that none is lost to it.
        for future in sorted(finished, key=lambda future: future.exception() is not None):
            yield future.result()


class LocalPool:
    """Its workers end when it closes or when the driver dies, and their sandboxes end with them."""

    def __init__(self, workers: int) -> None:
        self._workers = workers

    def __enter__(self) -> Self:
        watched, self._lifeline = os.pipe()
        self._pool = ProcessPoolExecutor(
            self._workers, multiprocessing.get_context("fork"), _follow_driver, (watched, self._lifeline)
        )
        # The first job forks every worker. That is safe only now, before the caller starts any thread.
        self._pool.submit(int).result()
        os.close(watched)
        # The executor keeps the workers' ends of its pipes too. So once they had died with a large job or result
        # half sent, it would wait for the rest for ever. Python 3.11.5 mends this for jobs alone.
        internals: Any = self._pool
        internals._call_queue._reader.close()
        internals._result_queue._writer.close()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            self._pool.shutdown()
        os.close(self._lifeline)
        self._pool.shutdown(cancel_futures=True)

    def map(
        self, work: Callable[[Job], Done], jobs: Iterable[Job], most: int | None = None
    ) -> Iterator[Done]:
        room = most if most and most < self._workers else self._workers + 1
        try:
            yield from as_they_finish(lambda job: self._pool.submit(work, job), jobs, lambda: room)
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


class Threads:
    """One process, so that the episodes share a client, its import, its back-off and the run's spending.

    They are daemons, unlike those of ThreadPoolExecutor, so that Ctrl-C needn't wait for a model's reply.
    """

    def __init__(self, workers: int) -> None:
        self._workers = workers

    def map(self, work: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
        def submit(job: Job) -> Future[Done]:
            future: Future[Done] = Future()
            threading.Thread(target=settle, args=(future, job), daemon=True).start()
            return future

        def settle(future: Future[Done], job: Job) -> None:
            try:
                future.set_result(work(job))
            except BaseException as error:
                future.set_exception(error)

        return as_they_finish(submit, jobs, lambda: self._workers)
