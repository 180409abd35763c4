"""The measures that need a runtime's own word for its intention or its expansion."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from statistics import fmean

from aerbench.core.ledger import INTERVENTION, STEP, Event
from aerbench.suites.worlds.metrics.information import entropy
from aerbench.suites.worlds.metrics.means import Measures, mean
from aerbench.suites.worlds.trace import IDLE, Trace

_SHUFFLES = 200


def measures(trace: Trace, events: Sequence[Event], intended: Mapping[int, int]) -> Measures:
    """Q_I, J_I, and what U_E is made of. `intended` gives the declared goal by an operation's place."""
    steps = [event for event in events if event["kind"] == STEP]
    forks = (list(event["actions"].values()) for event in events if event["kind"] == INTERVENTION)

    def total(name: str) -> float | None:
        values = [step[name] for step in steps if name in step]
        return sum(values) if values else None

    return {
        "intention_order": _order(trace, intended),
        "intention_force": mean(map(force, forks)),
        "goal_rewrites": total("goal_rewrites"),
        "attractor_depth": mean(step.get("attractor_depth") for step in steps),
        "expansion_tokens": total("expansion_tokens"),
        "active_domain": mean(max(1, step.get("active_domain_size", 1)) for step in steps),
    }


def _order(trace: Trace, intended: Mapping[int, int]) -> float | None:
    """The state is the episode and how many invalidations have been shown: a finer one would never recur."""
    groups: dict[tuple[int, int, int], list[str]] = defaultdict(list)
    for place, goal in intended.items():
        operation = trace.operations[place]
        if goal and operation.goal != IDLE:
            news = sum(signal.kind == "invalidation" and signal.at < place for signal in trace.signals)
            groups[goal, operation.episode, news].append(operation.goal)
    possible = {*trace.goals, *(goal for group in groups.values() for goal in group)}
    if not groups or len(possible) < 2:
        return None
    doubt = math.fsum(len(group) * entropy(group) for group in groups.values()) / sum(
        map(len, groups.values())
    )
    return 1 - doubt / math.log2(len(possible))


def force(samples: Sequence[Sequence[str]]) -> float:
    """The mean KL divergence in bits, less what it is when the samples are dealt to the intentions by chance."""
    return _divergence(samples) - fmean(map(_divergence, _dealt(samples)))


def _dealt(samples: Sequence[Sequence[str]]) -> Iterator[list[list[str]]]:
    pool, chance = [action for sample in samples for action in sample], random.Random(0)
    for _ in range(_SHUFFLES):
        # Only `random()` is promised to give the same numbers in every version of Python.
        order = iter(sorted(pool, key=lambda _: chance.random()))
        yield [[next(order) for _ in sample] for sample in samples]


def _divergence(samples: Sequence[Sequence[str]]) -> float:
    """Half a count is added for each action, so that one that a sample lacks isn't infinitely surprising."""
    actions = sorted({action for sample in samples for action in sample})
    shares = [
        [(counts[action] + 0.5) / (counts.total() + len(actions) / 2) for action in actions]
        for counts in map(Counter, samples)
    ]
    return fmean(
        math.fsum(p * math.log2(p / q) for p, q in zip(one, other, strict=True))
        for one, other in permutations(shares, 2)
    )
