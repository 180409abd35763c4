"""Whether the endpoint has ended the episode, and why."""

import threading
from collections.abc import Callable
from contextlib import suppress

from aerbench.core.errors import AerError, ProviderError
from aerbench.models.retrying import ATTEMPTS


class Verdict:
    def __init__(self, stop: Callable[[], None]) -> None:
        self.failure: BaseException | None = None
        self._setback: AerError | None = None
        self._broken_in_a_row = 0
        self._stop = stop
        self._lock = threading.RLock()
        self._closed = False

    def fail(self, error: BaseException) -> None:
        with self._lock:
            if not self._closed:
                self.failure = self.failure or error

    def call_ended(self, setback: AerError | None) -> None:
        """A setback stands until the next call's end. Broken streams are retried by the agent, and bounded here."""
        with self._lock:
            if self._closed:
                return
            self._setback = setback
            self._broken_in_a_row = self._broken_in_a_row + 1 if isinstance(setback, ProviderError) else 0
            if setback and self._broken_in_a_row >= ATTEMPTS:
                self.fail(setback)

    def enforce(self) -> None:
        """A sandbox that can't be stopped is lost, and says so itself."""
        with self._lock, suppress(AerError):
            if self.failure and not self._closed:
                self._stop()

    def raise_failure(self) -> None:
        if failure := self.failure or self._setback:
            raise failure

    def close(self) -> None:
        with self._lock:
            self._closed = True
