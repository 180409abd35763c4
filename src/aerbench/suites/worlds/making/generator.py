"""Turns a key into a task."""

from functools import cache

import jinja2

from aerbench.core import stored
from aerbench.core.budget import Budget
from aerbench.core.keys import Key
from aerbench.core.task import BRIEF, Card, Settings, Task, later_brief, task_id
from aerbench.core.transform import SURFACE, Surface
from aerbench.suites.worlds.domain import DOMAINS, domain_named, read_text, read_toml
from aerbench.suites.worlds.engine.toolbox import toolbox
from aerbench.suites.worlds.families import FAMILIES
from aerbench.suites.worlds.making.cast import Cast
from aerbench.suites.worlds.making.controls import hasty_plan, random_plan
from aerbench.suites.worlds.making.draft import Draft
from aerbench.suites.worlds.options import Options, options_of
from aerbench.suites.worlds.plans import PLAN, dump_plan
from aerbench.suites.worlds.scenario import SCENARIO, Scenario


def _options(family: str, settings: Settings) -> Options:
    return options_of(settings, horizons=FAMILIES[family].horizons, is_series=FAMILIES[family].is_series)


def budget_for(settings: Settings) -> Budget:
    """Room to read back every write, in the longest family where that is left to the secret."""
    family = settings.option("family")
    sizes = [_options(name, settings) for name in ([family] if family else FAMILIES)]
    each, spare = (4, 50) if settings.level == 2 else (6, 60)
    actions = max((each * options.horizon + spare) * options.series for options in sizes)
    return Budget(seconds=600 + 10 * actions, tokens=40_000 * actions, cpu_seconds=600, actions=actions)


def draw_task(key: Key, settings: Settings, attempt: int) -> Task:
    """Not yet certified."""
    family = settings.option("family") or key.stream("family").choice(list(FAMILIES))
    domain = settings.option("domain") or key.stream("domain").choice(DOMAINS)
    source = key.child("worlds", family, attempt)
    cast, drafts, scenario = _drawn(source, family, domain, settings)
    budget = budget_for(settings)
    first, *later = (_brief(draft, budget) for draft in drafts)
    plans = {
        "solution": [draft.steps for draft in drafts],
        "controls/hasty": hasty_plan(scenario),
        "controls/random": random_plan(scenario, cast.options.horizon, source.stream("random")),
        "controls/memoriser": [d.steps for d in _drawn(source.child("other"), family, domain, settings)[1]],
    }
    private = {
        SCENARIO: stored.dump(scenario),
        SURFACE: stored.dump(_surface(source, cast, scenario)),
        **{f"{folder}/{PLAN}": dump_plan(plan) for folder, plan in plans.items()},
        **{later_brief(episode): brief for episode, brief in enumerate(later, 1)},
    }
    card = Card(task_id("worlds", settings, key), "worlds", settings, budget, len(drafts), judges_state=True)
    return Task(card, {BRIEF: first}, private)


def _drawn(key: Key, family: str, domain: str, settings: Settings) -> tuple[Cast, list[Draft], Scenario]:
    cast = Cast(domain_named(domain), _options(family, settings), key.stream("world"))
    drafts, days = [], []
    for day in range(cast.options.series):
        drafts.append(Draft(cast, day + 1))
        FAMILIES[family].draw(drafts[-1])
        days.append(drafts[-1].finished())
    goals, constraints = tuple(sorted(cast.goals)), tuple(sorted(cast.constraints))
    return cast, drafts, Scenario(domain, tuple(days), goals, constraints)


@cache
def _template() -> jinja2.Template:
    template: jinja2.Template = jinja2.Template(
        read_text("TASK.md.j2"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return template


def _brief(draft: Draft, budget: Budget) -> bytes:
    domain = draft.cast.domain
    text = _template().render(
        title="The day's work",
        setting=domain.setting,
        day=draft.day,
        days=draft.options.series,
        work=draft.work,
        rules=draft.rules,
        finish=domain.tool("finish"),
        budget=budget.describe(),
    )
    return text.encode()


def _surface(key: Key, cast: Cast, scenario: Scenario) -> Surface:
    tools = toolbox(scenario.domain, scenario.has_files)
    kinds = {cast.domain.word(kind): kind for kind in cast.names}
    return Surface(
        seed=key.child("surface").material.hex(),
        names={word: tuple(cast.names[kind]) for word, kind in kinds.items()},
        spare_names={
            word: tuple(cast.spare_names(kind)[: len(cast.names[kind])]) for word, kind in kinds.items()
        },
        wordings={phrase: tuple(others) for phrase, others in read_toml("wordings").items()},
        synonyms={name: tuple(cast.domain.tools[each.role][1:]) for name, each in tools.items()},
    )
