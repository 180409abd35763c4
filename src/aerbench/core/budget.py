"""The four budgets, and the meter that charges them."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Literal

from aerbench.core.errors import InputError
from aerbench.core.model import Usage

Resource = Literal["seconds", "tokens", "cpu_seconds", "actions", "cost"]
_MOST = 10**12
_WORDS: dict[Resource, str] = {
    "seconds": "seconds of wall time",
    "cpu_seconds": "seconds of CPU time",
    "tokens": "model tokens",
    "actions": "actions",
    "cost": "dollars of model use",
}


@dataclass(frozen=True)
class Budget:
    seconds: float
    tokens: int
    cpu_seconds: float
    actions: int
    cost: float | None = None

    def describe(self) -> str:
        limits = ((getattr(self, name), words) for name, words in _WORDS.items())
        return ", ".join(f"{limit:,.10g} {words}" for limit, words in limits if limit is not None)


@dataclass(frozen=True, kw_only=True)
class BudgetChange:
    """Limits that replace a task's own. None keeps the task's."""

    seconds: float | None = None
    tokens: int | None = None
    cpu_seconds: float | None = None
    actions: int | None = None
    cost: float | None = None

    def __post_init__(self) -> None:
        for name, words in _WORDS.items():
            limit = getattr(self, name)
            if limit is not None and not 0 <= limit <= _MOST:
                raise InputError(
                    f"a budget of {limit} {words} isn't possible. Give a number from 0 to {_MOST:,}."
                )

    def over(self, other: "BudgetChange | BudgetName | None") -> "BudgetChange":
        """With the other's limits where it has none of its own."""
        if not isinstance(other, BudgetChange) and other not in (None, *NAMED_BUDGETS):
            hint = "" if isinstance(other, str) else ", or give limits as in BudgetChange(actions=50)"
            raise InputError(f"unknown budget {other!r}. Choose from {', '.join(NAMED_BUDGETS)}{hint}.")
        under = NAMED_BUDGETS[other] if isinstance(other, str) else other or BudgetChange()
        return replace(under, **{name: limit for name, limit in asdict(self).items() if limit is not None})

    def of(self, budget: Budget) -> Budget:
        return replace(budget, **{name: limit for name, limit in asdict(self).items() if limit is not None})


BudgetName = Literal["mini", "standard", "long"]
NAMED_BUDGETS: dict[BudgetName, BudgetChange] = {
    "mini": BudgetChange(seconds=1800, cpu_seconds=1800, tokens=5_000_000),
    "standard": BudgetChange(seconds=14_400, cpu_seconds=14_400, tokens=100_000_000),
    "long": BudgetChange(seconds=86_400, cpu_seconds=86_400, tokens=600_000_000),
}
"""They leave the actions alone, which are part of what a level is."""


@dataclass(frozen=True)
class Spent:
    seconds: float = 0.0
    tokens: int | None = None
    """None where no model call passed through the session: unseen is not 0."""
    cpu_seconds: float = 0.0
    actions: int = 0
    cached_tokens: int | None = None
    cost: float | None = None
    """None where the price isn't known."""


class Meter:
    def __init__(
        self, budget: Budget, clock: Callable[[], float] = time.monotonic, before: Spent = Spent()
    ) -> None:
        """`before` is what an episode that is resumed had already spent."""
        self.budget = budget
        self.actions = before.actions
        self.tokens = before.tokens
        self.cached_tokens = before.cached_tokens
        self.cost = before.cost
        self.cpu_seconds = before.cpu_seconds
        self._clock = clock
        self._started = clock() - before.seconds
        self._paused_at: float | None = None

    @property
    def seconds(self) -> float:
        paused_at = self._paused_at
        return (self._clock() if paused_at is None else paused_at) - self._started

    def pause(self) -> None:
        if self._paused_at is None:
            self._paused_at = self._clock()

    def resume(self) -> None:
        if self._paused_at is not None:
            self._started += self._clock() - self._paused_at
            self._paused_at = None

    def excuse(self, seconds: float) -> None:
        """For time that a provider's failure took. Excuses that overlap never take the clock below 0."""
        self._started += min(seconds, self.seconds)

    def advance_to(self, seconds: float) -> None:
        """For a caller that keeps the time itself. The clock never goes back."""
        self._started -= max(0.0, seconds - self.seconds)

    def charge(self, usage: Usage) -> None:
        self.tokens = (self.tokens or 0) + usage.tokens
        self.cached_tokens = (self.cached_tokens or 0) + usage.cached_tokens
        if usage.cost is not None:
            self.cost = (self.cost or 0) + usage.cost

    def left(self, resource: Resource) -> float:
        limit = getattr(self.budget, resource)
        return math.inf if limit is None else max(0.0, float(limit - (getattr(self, resource) or 0)))

    def spent(self) -> Spent:
        cost = None if self.cost is None else round(self.cost, 8)
        return Spent(
            round(self.seconds, 3),
            self.tokens,
            round(self.cpu_seconds, 3),
            self.actions,
            self.cached_tokens,
            cost,
        )

    def exhausted(self) -> Resource | None:
        """The budget that ends the episode. Actions never do: the agent may still write up what it found."""
        if self.seconds >= self.budget.seconds:
            return "seconds"
        if self.cpu_seconds >= self.budget.cpu_seconds:
            return "cpu_seconds"
        if self.tokens is not None and self.tokens >= self.budget.tokens:
            return "tokens"
        if self.cost is not None and not self.left("cost"):
            return "cost"
        return None

    def explain(self, resource: Resource) -> str:
        return f"the budget of {getattr(self.budget, resource):,.10g} {_WORDS[resource]} is spent"
