"""Every transform on every family."""

import json
import re
from contextlib import closing
from functools import cache

import pytest

from aerbench.core import stored
from aerbench.core.keys import Key
from aerbench.core.task import Settings
from aerbench.core.transform import SURFACE, Surface
from aerbench.suites.worlds.domain import DOMAINS
from aerbench.suites.worlds.families import FAMILIES
from aerbench.suites.worlds.plans import PLAN, load_plan
from aerbench.suites.worlds.suite import Worlds
from aerbench.transforms import TRANSFORMS, transform_of

ALL = tuple(TRANSFORMS)
SETS = [*((name,) for name in ALL), ALL]


@cache
def task_of(family):
    domain = DOMAINS[list(FAMILIES).index(family) % len(DOMAINS)]
    settings = Settings(level=1, options=(("domain", domain), ("family", family), ("horizon", "20")))
    tasks = (Worlds().make(Key.from_secret(f"transforms {number}"), settings) for number in range(20))
    # Work on files alone may hold no name that the surface lists.
    return next(task for task in tasks if names_of(task) & words_of(task.solution[PLAN].decode()))


def surface_of(task):
    return stored.load(Surface, task.private[SURFACE], name=SURFACE)


def names_of(task):
    return {name for names in surface_of(task).names.values() for name in names}


def words_of(text):
    return set(re.findall(r"[\w-]+", text))


@cache
def played(family, names):
    """The trace of the task's plan, and all that its player saw."""
    task = task_of(family)
    transform = transform_of(task, names)
    with closing(Worlds().open(task, 0)) as world:
        shown = transform.wrap(world)
        seen = [json.dumps(vars(tool)) for tool in shown.tools]
        for episode, steps in enumerate(load_plan(task.solution[PLAN])):
            if episode:
                shown.next_episode()
            seen.append(transform.brief(task.brief(task.card.budget, episode)))
            seen += [shown.call(*transform.expressed(s.tool, s.arguments)).stdout.decode() for s in steps]
        return world.trace(), "\n".join(seen)


@pytest.mark.parametrize("names", SETS, ids="+".join)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_plan_sees_another_surface_and_passes_through_the_same_states(family, names):
    (trace, seen), (released_trace, released) = played(family, names), played(family, ())
    assert all(ending.success for ending in trace.endings)
    assert trace == released_trace
    assert seen != released


@pytest.mark.parametrize("family", FAMILIES)
def test_no_old_name_of_a_thing_or_a_tool_is_left_in_sight(family):
    old = {*surface_of(task_of(family)).synonyms, *names_of(task_of(family))}
    released, changed = (words_of(played(family, names)[1]) for names in ((), ALL))
    assert old & released
    assert not old & changed


@pytest.mark.parametrize("names", SETS, ids="+".join)
def test_a_bad_call_gets_an_error_and_changes_nothing(names):
    task = task_of("state")
    transform = transform_of(task, names)
    with closing(Worlds().open(task, 0)) as world:
        calls = [("no_such_tool", {}), *((tool.name, {"page": [None]}) for tool in world.tools)]
        shown = transform.wrap(world)
        assert all(shown.call(*call).status for call in calls)
        assert all(shown.call(*transform.expressed(*call)).status for call in calls)
        assert len({operation.after for operation in world.trace().operations}) == 1
