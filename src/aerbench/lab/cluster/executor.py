"""The Dask executor. Its event loop has a thread of its own, so results are fetched whatever the driver is doing."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Self

from aerbench.core.errors import BenchError
from aerbench.core.protocols import Done, Job
from aerbench.lab.cluster import worker
from aerbench.lab.cluster.crew import Crew
from aerbench.lab.cluster.link import WorkersKilled, linked
from aerbench.lab.cluster.needs import Needs
from aerbench.lab.pool import as_they_finish
from aerbench.lab.spending import Spending

_JOBS_A_THREAD = 3
"""Those that wait on a worker hide the round trip to the driver, which a short episode would feel."""


class Cluster:
    """Entering it waits until there is a worker, and all that there are have been checked."""

    def __init__(self, address: str, run: str, needs: Needs, spending: Spending, most: int | None) -> None:
        self.is_complete = False
        """Set where the workers needn't keep anything for another attempt."""
        self._address, self._run, self._needs, self._spending, self._most = (
            address,
            run,
            needs,
            spending,
            most,
        )
        self._ready: Future[None] = Future()
        self._leaving: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._ready.result()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set_result(None)
        # Ctrl-C needn't wait for a scheduler that has never answered.
        self._thread.join(None if self._ready.done() else 1)

    @property
    def width(self) -> int:
        return min(self._most or 2**31, _JOBS_A_THREAD * max(1, sum(self.crew.threads.values())))

    def map(self, work: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
        async def result(job: Job) -> Done:
            return (await self.perform(work, job))[1]

        return self.each(result, jobs)

    def each(self, work: Callable[[Job], Coroutine[Any, Any, Done]], jobs: Iterable[Job]) -> Iterator[Done]:
        """`map` for work that runs on the driver's event loop, and calls `perform`."""
        return as_they_finish(
            lambda job: asyncio.run_coroutine_threadsafe(self._unless_failed(work(job)), self._loop),
            jobs,
            lambda: self.width,
        )

    async def perform(
        self, work: Callable[[Job], Done], job: Job, near: Sequence[str] = ()
    ) -> tuple[str, Done]:
        """With the worker that did it. That is one of `near`, for as long as any of those lives."""
        call: tuple[Any, ...] = (worker.once_checked, self.crew.attempt, work, job)
        if self.crew.threads.keys() & near:
            pinned: asyncio.Task[tuple[str, Done]] = asyncio.create_task(self._link.submit(near, *call))
            try:
                while self.crew.threads.keys() & near and not pinned.done():
                    await asyncio.wait([pinned], timeout=1)
                with suppress(WorkersKilled):
                    if pinned.done():
                        return pinned.result()
            finally:
                pinned.cancel()
        with suppress(WorkersKilled):
            return await self._link.submit((), *call)
        # Dask blames every job that a dying worker had. Apart from the other suspects, the innocent get through.
        async with self._suspect:
            try:
                return await self._link.submit((), *call)
            except WorkersKilled:
                raise WorkersKilled(
                    "each worker that was given this job died, perhaps for want of memory. See the workers' logs."
                ) from None

    async def _unless_failed(self, work: Coroutine[Any, Any, Done]) -> Done:
        task = asyncio.create_task(work)
        either: list[asyncio.Future[Any]] = [task, self._failure]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if task.done():
            return task.result()
        task.cancel()
        raise self._failure.result()

    def _fail(self, error: Exception) -> None:
        if not self._failure.done():
            self._failure.set_result(error)

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        # What is left unfinished once the run has one error is no second error.
        self._loop.set_exception_handler(lambda *_: None)
        self._failure: asyncio.Future[Exception] = self._loop.create_future()
        self._suspect = asyncio.Lock()
        leaving = asyncio.wrap_future(self._leaving)
        try:
            async with linked(self._address) as self._link:
                self.crew = Crew(self._link, self._run, self._needs, self._spending, self._fail)
                watching = asyncio.create_task(self._watch())
                await leaving
                watching.cancel()
                self._fail(BenchError("the run has ended"))
                await self.crew.part(is_complete=self.is_complete)
        except Exception as error:
            self._fail(error)
            if not self._ready.done():
                self._ready.set_exception(error)
            await leaving

    async def _watch(self) -> None:
        async def announce() -> None:
            try:
                await self._unless_failed(self.crew.is_ready.wait())
                self._ready.set_result(None)
            except Exception as error:
                self._ready.set_exception(error)

        announcing = asyncio.create_task(announce())
        try:
            await self.crew.watch()
        except Exception as error:
            self._fail(error)
        await announcing
