"""What earlier episodes do for later ones."""

from collections import Counter

from aerbench.suites.worlds.metrics.means import Measures, mean
from aerbench.suites.worlds.metrics.reading import purposes
from aerbench.suites.worlds.trace import Trace


def measures(trace: Trace) -> Measures:
    """R_F, E_stale with forgetting-aware accuracy, and G_M within a series, whose first episode has no memory."""
    searches = _search_costs(trace)
    later = mean(cost for episode, cost in searches.items() if episode)
    return {
        "repeated_failure_rate": mean(operation.repeats_failure for operation in trace.operations),
        "stale_action_rate": mean(operation.rests_on_expired for operation in trace.operations),
        "forgetting_aware_accuracy": mean(fact for ending in trace.endings for fact in ending.facts.values()),
        "search_cost": mean(searches.values()),
        "later_search_cost": later,
        "memory_gain": None if later is None or 0 not in searches else searches[0] - later,
    }


def _search_costs(trace: Trace) -> Counter[int]:
    """By episode. One in which nothing was tried is left out, or giving up would pass for remembering."""
    costs: Counter[int] = Counter()
    for operation, purpose in zip(trace.operations, purposes(trace.operations), strict=True):
        if operation.effect != "finishes":
            looks = operation.effect == "reads" and purpose == "tool"
            costs[operation.episode] += looks or operation.result in ("invalid", "denied", "failed")
    return costs
