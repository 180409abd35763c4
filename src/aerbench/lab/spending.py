"""What a run has spent on models, over all its attempts."""

import math
import threading
from pathlib import Path

from aerbench.core.errors import RunStopped
from aerbench.core.model import Usage


def out_of_funds(cost: float) -> RunStopped:
    return RunStopped(f"the run has cost ${cost:,.2f}. Raise --max-run-cost to go on.")


class Spending:
    """Each call is written down as it ends, so the cost of an episode that was killed still counts."""

    def __init__(self, path: Path, max_cost: float | None) -> None:
        self.tokens = 0
        self.cost = 0.0
        self._path = path
        self._max_cost = max_cost
        self._lock = threading.Lock()
        self._halted = False
        if path.exists():
            with path.open() as lines:
                for line in map(str.rstrip, lines):
                    # A line that a crash cut short has no closing mark.
                    if line.endswith(";"):
                        tokens, cost = line.removesuffix(";").split()
                        self.tokens, self.cost = self.tokens + int(tokens), self.cost + float(cost)

    @property
    def left(self) -> float:
        """In dollars."""
        return math.inf if self._max_cost is None else self._max_cost - self.cost

    def add(self, usage: Usage) -> None:
        with self._lock, self._path.open("a") as file:
            self.tokens, self.cost = self.tokens + usage.tokens, self.cost + (usage.cost or 0)
            file.write(f"\n{usage.tokens} {usage.cost or 0};")

    def require_funds(self) -> None:
        if self._halted:
            raise RunStopped("the run has ended")
        if self.left <= 0:
            raise out_of_funds(self.cost)

    def halt(self) -> None:
        """Ends each episode that is still running, at its next model call."""
        self._halted = True
