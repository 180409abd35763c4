"""Puts an environment through what a ledger records. It runs on logical time, so it ends as it did then."""

from collections.abc import Iterable

from aerbench.core.environment import Environment
from aerbench.core.evidence import experiment_of
from aerbench.core.ledger import NEXT_EPISODE, Event


def play_back(environment: Environment, events: Iterable[Event]) -> int | None:
    """Stops at the first action that now gives another result, and gives its number."""
    for event in events:
        if event["kind"] == NEXT_EPISODE:
            environment.next_episode()
        elif event["kind"] == "action":
            then = experiment_of(event)
            if environment.call(then.tool, then.arguments) != then.observation:
                return then.number
    return None
