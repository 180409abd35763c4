"""What a run has spent on models, over all its attempts."""

import threading
from pathlib import Path

from aerbench.core.errors import RunStopped
from aerbench.core.model import Usage


class Spending:
    """Each call is written down as it ends, so the cost of an episode that was killed still counts."""

    def __init__(self, path: Path, max_cost: float | None) -> None:
        self.tokens = 0
        self.cost = 0.0
        self._path = path
        self._max_cost = max_cost
        self._lock = threading.Lock()
        self._halted = False
        for line in path.read_text().splitlines() if path.exists() else ():
            # A line that a crash cut short has no closing mark.
            if line.endswith(";"):
                tokens, cost = line.removesuffix(";").split()
                self.tokens, self.cost = self.tokens + int(tokens), self.cost + float(cost)

    def add(self, usage: Usage) -> None:
        with self._lock, self._path.open("a") as file:
            self.tokens, self.cost = self.tokens + usage.tokens, self.cost + (usage.cost or 0)
            file.write(f"\n{usage.tokens} {usage.cost or 0};")

    def require_funds(self) -> None:
        if self._halted:
            raise RunStopped("the run has ended")
        if self._max_cost is not None and self.cost >= self._max_cost:
            raise RunStopped(f"the run has cost ${self.cost:,.2f}. Raise --max-run-cost to go on.")

    def halt(self) -> None:
        """Ends each episode that is still running, at its next model call."""
        self._halted = True
