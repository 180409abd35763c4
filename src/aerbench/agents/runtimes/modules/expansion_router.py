"""Expands only where the expected gain and information outweigh the cost, the risk and the delay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import NonNegativeFloat

from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.module import Module, Proceed, Settings

MOST_BRANCHES = 5
_QUIET_TURNS = 12
_LONE_BRANCH = 4
"""An expansion that finds nothing to choose between counts as this many that changed nothing."""


@dataclass(frozen=True)
class Reach:
    scale: Literal["step", "approach", "task"] = "step"
    mode: Literal["alternatives", "causes"] = "alternatives"
    branches: int = 3


class _Settings(Settings):
    price: NonNegativeFloat = 0.12
    """What an expansion costs when the budget is ample, where losing the task is 1."""


@dataclass
class _Kept:
    tried: dict[str, int] = field(default_factory=dict)
    changed: dict[str, int] = field(default_factory=dict)
    """By occasion: how many expansions changed the decision."""
    occasion: str = ""
    failures: int = 0
    """In a row."""
    last: list[str] = field(default_factory=list)
    repeats: int = 0
    quiet: int = 0
    """Calls of undeclared effect since the last expansion."""


class ExpansionRouter(Module):
    settings_kind, kept_kind, needs = _Settings, _Kept, ("expansion",)
    settings: _Settings
    kept: _Kept

    def reach(self, draft: Sequence[Call]) -> Reach | None:
        occasion, stake, reach = self._occasion(draft)
        tried, changed = self.kept.tried.get(occasion, 0), self.kept.changed.get(occasion, 0)
        chance = (changed + 1) / (tried + 2)
        doubt = math.sqrt(chance * (1 - chance) / (tried + 3))
        net = stake * (chance + doubt) - self._price()
        if net <= 0:
            return None
        self.kept.occasion, self.kept.quiet = occasion, 0
        return Reach(reach.scale, reach.mode, min(MOST_BRANCHES, 2 + int(5 * net)))

    def review(self, *, changed: bool, branches: int) -> None:
        kept, occasion = self.kept, self.kept.occasion
        if occasion:
            kept.tried[occasion] = kept.tried.get(occasion, 0) + (
                1 if changed or branches > 1 else _LONE_BRANCH
            )
            kept.changed[occasion] = kept.changed.get(occasion, 0) + changed
        kept.occasion = ""

    def _occasion(self, draft: Sequence[Call]) -> tuple[str, float, Reach]:
        """Its name, how much of the task hangs on it, and where to look."""
        kept = self.kept
        if final := next((call for call in draft if call.tool.effect == "irreversible"), None):
            return f"before {final.tool.name}", 1.0, Reach()
        if kept.repeats > 1 and [call.line for call in draft][-1:] == kept.last:
            return "stuck", 0.6, Reach("approach", "alternatives")
        if kept.failures > 1:
            return "failing", 0.6, Reach("approach", "causes")
        if kept.quiet >= _QUIET_TURNS:
            return "stocktaking", 0.4, Reach("task", "alternatives")
        return "routine", 0.1, Reach()

    def _price(self) -> float:
        """Cost and delay are the shares of what is left that it takes. The risk is of leaving too little to finish."""
        meter, conversation = self.session.meter, self.work.dialogue.conversation
        cost = 2 * conversation.tokens / max(1, meter.left("tokens"))
        delay = 2 * meter.seconds / max(1, conversation.turns, meter.actions) / max(1, meter.left("seconds"))
        risk = 0.5 * ((meter.tokens or 0) / max(1, meter.budget.tokens)) ** 2
        return self.settings.price + cost + delay + risk

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        outcome, kept = proceed(call), self.kept
        if outcome.ran:
            kept.failures = 0 if outcome.ok else kept.failures + 1
            kept.repeats = kept.repeats + 1 if [call.line] == kept.last else 1
            kept.last = [call.line]
            kept.quiet += call.tool.effect is None
        return outcome
