"""What an episode shows of an agent's habits, from the world's trace and the ledger alone."""

from collections.abc import Mapping, Sequence

from aerbench.core.budget import Spent
from aerbench.core.ledger import Event
from aerbench.suites.worlds.metrics import costs, declared, effects, information, intention, memory
from aerbench.suites.worlds.trace import Trace

_PLACES = 6
"""A replay on another machine must give equal figures, and logarithms may differ in their last bit."""


def measures(
    trace: Trace,
    spent: Spent | None,
    events: Sequence[Event],
    *,
    intended: Mapping[int, int] | None = None,
    coupling: float | None = None,
) -> dict[str, float | None]:
    """The same columns for every trace. One that doesn't apply is None."""
    found = {
        **intention.measures(trace),
        **memory.measures(trace),
        **effects.measures(trace),
        **information.measures(trace, events),
        "intervened_coupling": coupling,
        **declared.measures(trace, events, intended or {}),
        **costs.measures(trace, spent, events),
    }
    return {name: None if value is None else round(value, _PLACES) + 0.0 for name, value in found.items()}
