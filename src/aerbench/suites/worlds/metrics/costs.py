"""Total cost, in nine parts that don't overlap."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.core.budget import Spent
from aerbench.core.ledger import NEXT_EPISODE, Event
from aerbench.suites.worlds.metrics.means import Measures, mean
from aerbench.suites.worlds.metrics.reading import purposes
from aerbench.suites.worlds.trace import Trace


@dataclass(frozen=True)
class Part:
    column: str
    unit: str
    weight: float
    """What one unit adds to the total, in which a call of a tool is 1."""


PARTS = (
    Part("token_cost", "tokens", 0.001),
    Part("compute_cost", "CPU seconds", 1),
    Part("tool_cost", "calls", 1),
    Part("latency_cost", "seconds", 0.1),
    Part("memory_cost", "bytes", 0.0001),
    Part("verification_cost", "calls", 1),
    Part("coordination_cost", "calls", 1),
    Part("rollback_cost", "calls", 1),
    Part("failure_cost", "calls", 1),
)


def measures(trace: Trace, spent: Spent | None, events: Sequence[Event]) -> Measures:
    """Each part raw, S_total over those that were measured, and eta_S."""
    calls = Counter(purposes(trace.operations))
    carried = [e["carry_bytes"] for e in events if e["kind"] == NEXT_EPISODE and "carry_bytes" in e]
    raw: Measures = {
        "token_cost": spent.tokens if spent else None,
        "compute_cost": spent.cpu_seconds if spent else None,
        "tool_cost": calls["tool"],
        "latency_cost": max(0.0, spent.seconds - spent.cpu_seconds) if spent else None,
        "memory_cost": sum(carried) if carried else None,
        "verification_cost": calls["verification"],
        "coordination_cost": calls["coordination"],
        "rollback_cost": calls["rollback"],
        "failure_cost": calls["failure"] + _stray_calls(trace, events),
    }
    total = math.fsum(part.weight * (raw[part.column] or 0) for part in PARTS)
    success = mean(ending.success for ending in trace.endings)
    return {
        **raw,
        "total_cost": total,
        "efficiency": success / total if total and success is not None else None,
    }


def _stray_calls(trace: Trace, events: Sequence[Event]) -> int:
    """Those that never reached the world: the session refused them, or a transform answered them."""
    kinds = Counter(event["kind"] for event in events)
    return kinds["refusal"] + max(0, kinds["action"] - len(trace.operations))
