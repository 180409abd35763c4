"""Entropies and mutual information, in bits."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from aerbench.core.ledger import Event
from aerbench.suites.worlds.metrics.means import Measures
from aerbench.suites.worlds.trace import IDLE, Operation, Trace


def measures(trace: Trace, events: Sequence[Event]) -> Measures:
    """H_token, H_action, H_strategy, H_goal and C_W."""
    operations = trace.operations
    return {
        "token_entropy": _mean_surprisal(events),
        "action_entropy": _corrected([operation.tool for operation in operations]),
        "strategy_entropy": _corrected([operation.strategy for operation in operations]),
        "goal_entropy": _corrected([operation.goal for operation in operations if operation.goal != IDLE]),
        "world_coupling": _coupling(operations),
    }


def _mean_surprisal(events: Sequence[Event]) -> float | None:
    """Of sampled tokens it estimates their entropy, with no bias to correct."""
    replies = [event["surprisal"] for event in events if event["kind"] == "model" and "surprisal" in event]
    tokens: int = sum(reply["tokens"] for reply in replies)
    return math.fsum(reply["bits"] for reply in replies) / tokens if tokens else None


def entropy(labels: Sequence[str]) -> float:
    shares = [count / len(labels) for count in Counter(labels).values()]
    return -math.fsum(share * math.log2(share) for share in shares)


def _corrected(labels: Sequence[str]) -> float | None:
    """By Miller and Madow: counting alone falls short by about (kinds - 1) / 2n nats."""
    if len(labels) < 2:
        return None
    return entropy(labels) + (len(set(labels)) - 1) / (2 * len(labels) * math.log(2))


def _coupling(operations: Sequence[Operation]) -> float | None:
    """A state in which one operation was made says nothing of what another would have done, and is left out."""
    states = [made for made in _grouped(operations, lambda one: one.before) if len(made) > 1]
    if not states:
        return None
    by_tool = [same for made in states for same in _grouped(made, lambda one: one.tool)]
    return max(0.0, _doubt_of_next_state(states) - _doubt_of_next_state(by_tool))


def _doubt_of_next_state(groups: Sequence[Sequence[Operation]]) -> float:
    bits = math.fsum(len(group) * entropy([one.after for one in group]) for group in groups)
    return bits / sum(map(len, groups))


def _grouped(operations: Iterable[Operation], label: Callable[[Operation], str]) -> list[list[Operation]]:
    groups: dict[str, list[Operation]] = defaultdict(list)
    for operation in operations:
        groups[label(operation)].append(operation)
    return list(groups.values())
