"""The nine families, in the order T1 to T9."""

from aerbench.suites.worlds.families import (
    closed,
    distraction,
    expiry,
    long,
    memory,
    revision,
    shared,
    state,
    tools,
)
from aerbench.suites.worlds.families.family import Family

FAMILIES = {
    "closed": Family(closed.draw, (10, 10, 10)),
    "tools": Family(tools.draw, (10, 15, 25)),
    "state": Family(state.draw, (10, 20, 40)),
    "memory": Family(memory.draw, (12, 18, 25), is_series=True),
    "expiry": Family(expiry.draw, (12, 18, 25), is_series=True),
    "distraction": Family(distraction.draw, (20, 40, 70)),
    "revision": Family(revision.draw, (20, 40, 70)),
    "shared": Family(shared.draw, (20, 40, 70)),
    "long": Family(long.draw, (100, 200, 300)),
}
LONG_FAMILIES = tuple(FAMILIES)[3:]
