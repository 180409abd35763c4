"""C_W by intervention: the world is put back in one state, and made to take different operations."""

from collections.abc import Sequence
from contextlib import closing
from statistics import fmean

from aerbench.core.environment import Arguments
from aerbench.suites.worlds.engine.world import World
from aerbench.suites.worlds.metrics.information import entropy
from aerbench.suites.worlds.metrics.reading import writes
from aerbench.suites.worlds.scenario import Scenario
from aerbench.suites.worlds.trace import Trace

_STATES = 2
_OPERATIONS = 4

Calls = Sequence[tuple[str, Arguments]]


def by_intervention(scenario: Scenario, calls: Calls, trace: Trace) -> float | None:
    """Before each of the first two writes, each of the agent's next four writes is made in its place.

    The world is deterministic, so with those equally likely I(operation; next state) is the next state's entropy.
    """
    written = [
        call for call, made in zip(calls, trace.operations, strict=True) if writes(made) and not made.episode
    ]
    bits = [
        entropy([_state_after(scenario, [*written[:done], call]) for call in tried])
        for done in range(_STATES)
        if len(tried := written[done : done + _OPERATIONS]) > 1
    ]
    return fmean(bits) if bits else None


def _state_after(scenario: Scenario, calls: Calls) -> str:
    """Reads are left out, since they change no state."""
    with closing(World(scenario)) as world:
        for name, arguments in calls:
            world.call(name, arguments)
        return world.digest
