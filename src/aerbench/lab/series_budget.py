"""The budget of each episode of a series."""

import math
from dataclasses import asdict, replace

from aerbench.core.budget import Budget, Spent
from aerbench.core.task import Card


def limits_of(budget: Budget, card: Card, episode: int, before: Spent) -> Budget:
    """As the meter counts, which is from the series' start. `before` is what the earlier episodes spent."""
    limits = {name: limit for name, limit in asdict(budget).items() if limit is not None}
    match card.handover.budget:
        case "in parts":
            part = (episode + 1) / card.episodes
            return replace(
                budget,
                **{n: math.ceil(x * part) if isinstance(x, int) else x * part for n, x in limits.items()},
            )
        case "afresh":
            return replace(budget, **{n: x + (getattr(before, n) or 0) for n, x in limits.items()})
    return budget
