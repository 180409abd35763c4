"""The four budgets, and the meter that charges them."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Literal

from aerbench.core.errors import InputError

Resource = Literal["seconds", "tokens", "cpu_seconds", "actions"]
_MOST = 10**12
_WORDS: dict[Resource, str] = {
    "seconds": "seconds of wall time",
    "cpu_seconds": "seconds of CPU time",
    "tokens": "model tokens",
    "actions": "actions",
}


@dataclass(frozen=True)
class Budget:
    seconds: float
    tokens: int
    cpu_seconds: float
    actions: int

    def describe(self) -> str:
        return ", ".join(f"{getattr(self, name):,.10g} {words}" for name, words in _WORDS.items())


@dataclass(frozen=True, kw_only=True)
class BudgetChange:
    """Limits that replace a task's own. None keeps the task's."""

    seconds: float | None = None
    tokens: int | None = None
    cpu_seconds: float | None = None
    actions: int | None = None

    def __post_init__(self) -> None:
        for name, words in _WORDS.items():
            limit = getattr(self, name)
            if limit is not None and not 0 <= limit <= _MOST:
                raise InputError(
                    f"a budget of {limit} {words} isn't possible. Give a number from 0 to {_MOST:,}."
                )

    def of(self, budget: Budget) -> Budget:
        return replace(budget, **{name: limit for name, limit in asdict(self).items() if limit is not None})


@dataclass(frozen=True)
class Spent:
    seconds: float = 0.0
    tokens: int | None = None
    """None where no model call passed through the session: unseen is not 0."""
    cpu_seconds: float = 0.0
    actions: int = 0


class Meter:
    def __init__(self, budget: Budget, clock: Callable[[], float] = time.monotonic) -> None:
        self.budget = budget
        self.actions = 0
        self.tokens: int | None = None
        self.cpu_seconds = 0.0
        self._clock = clock
        self._started = clock()

    @property
    def seconds(self) -> float:
        return self._clock() - self._started

    def charge_tokens(self, count: int) -> None:
        self.tokens = (self.tokens or 0) + count

    def left(self, resource: Resource) -> float:
        return max(0.0, float(getattr(self.budget, resource) - (getattr(self, resource) or 0)))

    def spent(self) -> Spent:
        return Spent(round(self.seconds, 3), self.tokens, round(self.cpu_seconds, 3), self.actions)

    def exhausted(self) -> Resource | None:
        """The budget that ends the episode. Actions never do: the agent may still write up what it found."""
        if self.seconds >= self.budget.seconds:
            return "seconds"
        if self.cpu_seconds >= self.budget.cpu_seconds:
            return "cpu_seconds"
        if self.tokens is not None and self.tokens >= self.budget.tokens:
            return "tokens"
        return None

    def explain(self, resource: Resource) -> str:
        return f"the budget of {getattr(self.budget, resource):,.10g} {_WORDS[resource]} is spent"
