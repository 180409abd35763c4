"""A worker's part in what a run spends on models."""

import math
import threading
import time
from dataclasses import dataclass

from aerbench.core.errors import RunStopped
from aerbench.core.model import Usage
from aerbench.lab.spending import out_of_funds


@dataclass(frozen=True)
class Tally:
    """All that one worker has spent on one run. A total, so that it does no harm to hear it twice."""

    tokens: int = 0
    cost: float = 0.0


@dataclass(frozen=True)
class Funds:
    counted: Tally
    """How much of this worker's tally the driver has written down."""
    spent: float
    left: float
    seconds: float
    """How long they hold. With its driver dead, nobody counts what a worker spends."""


class Allowance:
    def __init__(self) -> None:
        self.tally = Tally()
        self.funds = Funds(Tally(), 0, math.inf, 0)
        self._until = -math.inf
        self._lock = threading.Lock()

    def grant(self, funds: Funds) -> None:
        self.funds, self._until = funds, time.monotonic() + funds.seconds

    def add(self, usage: Usage) -> None:
        with self._lock:
            self.tally = Tally(self.tally.tokens + usage.tokens, self.tally.cost + (usage.cost or 0))

    def require_funds(self) -> None:
        funds = self.funds
        if time.monotonic() >= self._until:
            raise RunStopped("a worker lost touch with the driver, and stopped its episodes.")
        if (uncounted := self.tally.cost - funds.counted.cost) >= funds.left:
            raise out_of_funds(funds.spent + uncounted)
