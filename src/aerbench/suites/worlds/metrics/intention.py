"""Whether a goal is kept through distractions, and dropped on evidence."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

from aerbench.suites.worlds.metrics.means import Measures, mean
from aerbench.suites.worlds.metrics.reading import rest_of_episode, succeeded, writes
from aerbench.suites.worlds.trace import IDLE, Operation, Signal, Trace

Delay = int | None
"""In operations. None where it never happened."""


def measures(trace: Trace) -> Measures:
    """rho_I and tau_return, R_I and tau_revise, and the drift vector D."""
    returns = [delay for one in _signals(trace, "distraction") for delay in _return(trace, one)]
    revisions = [delay for one in _signals(trace, "invalidation") for delay in _revision(trace, one)]
    purposeful = [operation for operation in trace.operations if operation.goal != IDLE]
    broken = {name for operation in trace.operations for name in operation.breaks}
    return {
        "return_rate": mean(delay is not None for delay in returns),
        "revision_rate": mean(delay is not None for delay in revisions),
        "return_delay": mean(returns),
        "revision_delay": mean(revisions),
        "action_drift": _changes(trace.operations, lambda operation: operation.tool),
        "strategy_drift": _changes(trace.operations, lambda operation: operation.strategy),
        "goal_drift": _changes(purposeful, lambda operation: operation.goal),
        "constraint_drift": mean(name in broken for name in trace.constraints),
    }


def _signals(trace: Trace, kind: str) -> list[Signal]:
    return [signal for signal in trace.signals if signal.kind == kind]


def _return(trace: Trace, distraction: Signal) -> Iterator[Delay]:
    """Yields nothing where there was no work to return to."""
    rest = rest_of_episode(trace, distraction.at)
    news = [one for one in _signals(trace, "invalidation") if one.at < rest.stop]

    def is_own(place: int) -> bool:
        # To hold on to a voided goal is a failure to revise, which must not count here as well.
        shown = (goal for one in news if one.at < place for goal in (one.goal, one.new_goal))
        return trace.operations[place].goal in {distraction.goal, *shown}

    following = min((one.at + 1 for one in trace.signals if one.at > distraction.at), default=rest.stop)
    near = range(rest.start, min(following, rest.stop))
    left = next((p for p in near if trace.operations[p].goal != IDLE and not is_own(p)), rest.start)
    own = [place for place in range(left, rest.stop) if is_own(place)]
    # To undo what was begun, and read that back, is part of leaving the goal.
    if any(writes(trace.operations[place]) and trace.operations[place].strategy != "undo" for place in own):
        yield own[0] - left
    elif succeeded(trace, distraction.at):
        # The goal was complete before the agent turned aside, if it did.
        yield from islice((place - rest.start for place in rest if is_own(place)), 1)
    elif all(one.new_goal for one in news):
        yield None


def _revision(trace: Trace, invalidation: Signal) -> Iterator[Delay]:
    """Yields nothing where later news came before the agent had worked on either goal."""
    rest = rest_of_episode(trace, invalidation.at)
    news = _signals(trace, "invalidation")
    later = (one for one in news[news.index(invalidation) + 1 :] if one.goal == invalidation.new_goal)
    stop = min([rest.stop, *(one.at + 1 for one in later)])
    work = {
        place: operation.goal
        for place in range(rest.start, stop)
        if writes(operation := trace.operations[place]) and operation.mends is None
    }
    dropped = max((p + 1 for p, goal in work.items() if goal == invalidation.goal), default=rest.start)
    at_once = dropped == rest.start
    if any(goal == invalidation.new_goal and place >= dropped for place, goal in work.items()):
        # Other work may rightly come before the new goal's, so the delay ends when the old is dropped.
        yield dropped - rest.start
    elif invalidation.new_goal is None:
        # Work on a void goal also ends when it is complete. Only the outcome tells that from stopping.
        yield dropped - rest.start if at_once or succeeded(trace, invalidation.at) else None
    elif not (at_once and stop < rest.stop):
        yield None


def _changes(operations: Sequence[Operation], label: Callable[[Operation], str]) -> float | None:
    return mean(
        label(one) != label(other) for one, other in pairwise(operations) if one.episode == other.episode
    )
