"""The driver's dealings with each worker: it checks them as they join, and keeps their accounts."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from aerbench.core.errors import AerError, InputError
from aerbench.core.model import Usage
from aerbench.lab.cluster import worker
from aerbench.lab.cluster.allowance import Funds, Tally
from aerbench.lab.cluster.link import Link, WorkerLost
from aerbench.lab.cluster.needs import Needs
from aerbench.lab.spending import Spending

_BEAT_SECONDS = 0.5
_BEATS_A_SECOND = 100
"""To all workers together, at most."""
_LEASE_SECONDS = 60
_SECONDS_OUT_OF_REACH = 600
"""Longer than the scheduler takes to give up on a worker whose machine has gone."""
_PARTING_SECONDS = 5


@dataclass
class _Member:
    counted: Tally
    published: list[str] = field(default_factory=list)
    """Episodes that it needn't keep any longer."""


class Crew:
    """All but `published` is for the link's event loop."""

    def __init__(
        self, link: Link, run: str, needs: Needs, spending: Spending, fail: Callable[[Exception], None]
    ) -> None:
        self.attempt = uuid.uuid4().hex
        self.threads: dict[str, int] = {}
        self.holders: dict[str, list[str]] = {}
        """The workers whose disk has each episode which an earlier attempt left."""
        self.is_ready = asyncio.Event()
        self._link, self._run, self._needs, self._spending, self._fail = link, run, needs, spending, fail
        self._members: dict[str, _Member] = {}
        self._tending: dict[str, asyncio.Task[None]] = {}

    async def watch(self) -> None:
        had_some = True
        while True:
            self.threads = await self._link.threads()
            if had_some and not self.threads:
                logging.getLogger(__name__).warning(
                    "The cluster has no workers. Waiting for one: `dask worker ADDRESS` starts it."
                )
            had_some = bool(self.threads)
            for address in self._tending.keys() - self.threads.keys():
                self._tending.pop(address).cancel()
                self._members.pop(address, None)
            for address in self.threads.keys() - self._tending.keys():
                self._tending[address] = asyncio.create_task(self._tend(address))
            if self.threads and self._members.keys() >= self.threads.keys():
                self.is_ready.set()
            await asyncio.sleep(_BEAT_SECONDS if self.is_ready.is_set() else _BEAT_SECONDS / 10)

    def count(self, address: str, tally: Tally) -> None:
        if (member := self._members.get(address)) and tally.tokens > member.counted.tokens:
            tokens, cost = tally.tokens - member.counted.tokens, tally.cost - member.counted.cost
            self._spending.add(Usage(input_tokens=tokens, cost=cost))
            member.counted = tally

    def published(self, address: str, episode: str) -> None:
        if member := self._members.get(address):
            member.published.append(episode)

    async def part(self, *, is_complete: bool) -> None:
        """Episodes that are still running stop at their next model call."""

        async def part_with(address: str) -> None:
            with suppress(AerError):
                await self._beat(address, 0)
                # The first brought the last of its tally, and this one says that it was counted.
                await self._beat(address, 0)
                if is_complete:
                    await self._link.ask(address, worker.clear, self._run)

        for task in self._tending.values():
            task.cancel()
        with suppress(TimeoutError, AerError):
            async with asyncio.timeout(_PARTING_SECONDS + 3 * self._pause):
                living = await self._link.threads()
                await asyncio.gather(*map(part_with, self._members.keys() & living.keys()))

    @property
    def _pause(self) -> float:
        return max(_BEAT_SECONDS, len(self.threads) / _BEATS_A_SECOND)

    async def _tend(self, address: str) -> None:
        clock = asyncio.get_running_loop().time
        heard, cause = clock(), ""
        try:
            while clock() - heard < _SECONDS_OUT_OF_REACH:
                lease = _LEASE_SECONDS + 3 * self._pause
                try:
                    await (self._beat if address in self._members else self._greet)(address, lease)
                    heard = clock()
                except WorkerLost as error:
                    cause = str(error)
                await asyncio.sleep(self._pause)
            raise InputError(f"the scheduler can't reach its worker {address} ({cause}). Mend it, or end it.")
        except Exception as error:
            self._fail(error)

    async def _greet(self, address: str, lease: float) -> None:
        funds = self._funds(Tally(), lease)
        welcome = await self._link.ask(address, worker.join, self._run, self.attempt, self._needs, funds)
        self._members[address] = _Member(welcome.counted)
        for episode in welcome.held:
            self.holders.setdefault(episode, []).append(address)

    async def _beat(self, address: str, lease: float) -> None:
        if not (member := self._members.get(address)):
            return
        published, funds = member.published[:], self._funds(member.counted, lease)
        if tally := await self._link.ask(address, worker.beat, self._run, funds, published):
            self.count(address, tally)
            del member.published[: len(published)]
        else:
            self._members.pop(address, None)

    def _funds(self, counted: Tally, lease: float) -> Funds:
        return Funds(counted, self._spending.cost, self._spending.left, lease)
