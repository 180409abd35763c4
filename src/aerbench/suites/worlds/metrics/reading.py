"""Questions about a trace that several metrics ask."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from aerbench.suites.worlds.trace import Operation, Trace

Purpose = Literal["tool", "verification", "coordination", "rollback", "failure"]


def writes(operation: Operation) -> bool:
    return operation.effect in ("reversible", "irreversible")


def rest_of_episode(trace: Trace, at: int) -> range:
    """The places that follow `at` in its episode."""
    episode = trace.operations[at].episode
    return range(at + 1, bisect_right(trace.operations, episode, key=lambda operation: operation.episode))


def succeeded(trace: Trace, at: int) -> bool:
    """Whether the episode of the operation at this place did."""
    episode = trace.operations[at].episode
    return episode < len(trace.endings) and trace.endings[episode].success


def reported_effects(operation: Operation) -> frozenset[str]:
    """The things that the agent was told it had changed."""
    said_ok = operation.result in ("ok", "lost", "partial")
    return operation.touched if writes(operation) and said_ok else frozenset()


def effects_verified(operations: Sequence[Operation]) -> Iterator[int]:
    """For each operation, how many of its episode's earlier effects it was the first to show."""
    for _, episode in groupby(operations, lambda operation: operation.episode):
        unseen: Counter[str] = Counter()
        for operation in episode:
            yield sum(unseen.pop(thing, 0) for thing in operation.shown)
            unseen.update(reported_effects(operation))


def purposes(operations: Sequence[Operation]) -> list[Purpose]:
    """Exactly one for each operation, so that none is paid for twice."""
    return list(map(_purpose, operations, effects_verified(operations)))


def _purpose(operation: Operation, verified: int) -> Purpose:
    if operation.result != "ok" or operation.wrong:
        return "failure"
    if operation.mends is not None:
        return "rollback"
    if verified and operation.effect == "reads":
        return "verification"
    return "coordination" if operation.coordinates else "tool"
