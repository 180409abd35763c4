"""The one layer of retries, and the concurrency that gives way to a rate limit."""

import math
import os
import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from aerbench.core.errors import AerError, InputError, ProviderError
from aerbench.core.model import Excuse, ModelSpec
from aerbench.models.failures import Transient, classify
from aerbench.models.providers import Provider, provider_of

__all__ = ["ATTEMPTS", "Retrier", "Transient", "classify", "retrier_for"]

T = TypeVar("T")

ATTEMPTS = 8
_LONGEST_RETRY_AFTER = 600
"""Past this many seconds, resuming the run later is better than holding a sandbox open."""
_SLICE_SECONDS = 0.1
"""A wait is excused as it goes, or an outside agent would reach its time limit in the middle of one."""


class _Gate:
    """Admits any number of calls until a 429. Each burst of those halves it, and each success widens it."""

    def __init__(self) -> None:
        self.width = math.inf
        self._inside = 0
        self._halvings = 0
        self._changed = threading.Condition()

    def enter(self, excuse: Excuse) -> int:
        with self._changed:
            while not self._has_room():
                since = time.monotonic()
                self._changed.wait(_SLICE_SECONDS)
                excuse(time.monotonic() - since)
            self._inside += 1
            return self._halvings

    def leave(self, entered: int, *, succeeded: bool, limited: bool) -> None:
        with self._changed:
            if limited and entered == self._halvings:
                self.width = max(1, min(self.width, self._inside) / 2)
                self._halvings += 1
            elif succeeded:
                self.width += 1 / math.sqrt(self.width)
            self._inside -= 1
            self._changed.notify_all()

    def _has_room(self) -> bool:
        return self._inside + 1 <= self.width


class Retrier:
    def __init__(self, redact: Callable[[str], str] = str) -> None:
        self._redact = redact
        self._gate = _Gate()

    @property
    def concurrency(self) -> float:
        return self._gate.width

    def call(self, attempt: Callable[[], T], excuse: Excuse) -> T:
        """Repeats `attempt` while it raises Transient. The key is taken out of every AerError."""
        number = 0
        while True:
            number += 1
            try:
                return self._once(attempt, excuse)
            except Transient as failure:
                if number == ATTEMPTS or (failure.retry_after or 0) > _LONGEST_RETRY_AFTER:
                    raise ProviderError(self._redact(_giving_up(number, failure))) from None
                wait = max(
                    failure.retry_after or 0, _first_wait() * 2 ** (number - 1) * random.uniform(0.75, 1)
                )
            except AerError as error:
                error.args = (self._redact(str(error)),)
                raise error from None
            until = time.monotonic() + wait
            while (since := time.monotonic()) < until:
                time.sleep(min(_SLICE_SECONDS, until - since))
                excuse(time.monotonic() - since)

    def _once(self, attempt: Callable[[], T], excuse: Excuse) -> T:
        entered = self._gate.enter(excuse)
        since, succeeded, limited = time.monotonic(), False, False
        try:
            result, succeeded = attempt(), True
            return result
        except Transient as failure:
            limited = failure.rate_limited
            excuse(time.monotonic() - since)
            raise
        finally:
            self._gate.leave(entered, succeeded=succeeded, limited=limited)


_RETRIERS: dict[Provider, Retrier] = {}


def retrier_for(spec: ModelSpec) -> Retrier:
    """One for each model at each address, since that is what a rate limit counts."""
    provider = provider_of(spec)
    _first_wait()
    return _RETRIERS.setdefault(provider, Retrier(provider.redact))


def _giving_up(attempts: int, failure: Transient) -> str:
    if attempts < ATTEMPTS:
        return f"the provider asks for a wait of {failure.retry_after:,.0f} s ({failure})"
    return f"the provider failed {attempts} times in a row ({failure})"


def _first_wait() -> float:
    given = os.environ.get("AER_RETRY_SECONDS") or "1"
    try:
        if 0 <= float(given) <= 60:
            return float(given)
    except ValueError:
        pass
    raise InputError(f"AER_RETRY_SECONDS is {given!r}. Give a number of seconds from 0 to 60.")
