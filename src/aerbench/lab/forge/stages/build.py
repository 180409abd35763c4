"""The gold program, and a build that measures coverage."""

from collections.abc import Sequence
from dataclasses import replace

from aerbench.lab.forge.bench import NoCoverage
from aerbench.lab.forge.building import FAILS, built
from aerbench.lab.forge.draft import Draft, Finding
from aerbench.lab.forge.systems import recipes_for
from aerbench.lab.forge.work import Repair, Stage, Work
from aerbench.suites.programs.cases import Command, Test

_PROBES = (
    Test((Command((), b"one two\n3 4\n"),)),
    Test((Command(("--help",)),)),
    Test((Command(("word",)),)),
)
_NOT_STARTED = (126, 127)


def _make(work: Work) -> Draft:
    draft = work.draft
    if draft.build or draft.build_failure:
        return draft
    return built(draft, draft.recipe or recipes_for(draft.source, work.choices)[0], work.choices)


def _judge(work: Work) -> list[Finding]:
    if work.draft.build_failure:
        return [work.draft.build_failure]
    bench = work.bench
    first, second = bench.gold.run(_PROBES), bench.gold.run(_PROBES)
    if all(not each or each.has_crashed or each.replies[0].status in _NOT_STARTED for each in first):
        said = next((each.text() for each in first if each), "It doesn't end.")
        return [Finding("it doesn't start", said[:300], True)]
    if first[0] != second[0] and first[2] != second[2]:
        evidence = (
            "Two runs with the same input differ, as they do where output rests on chance or the clock."
        )
        return [Finding("it doesn't behave alike twice", evidence, True)]
    try:
        is_traced = any(each.trace for each in bench.traced(_PROBES))
    except NoCoverage as error:
        return [Finding("it has no coverage", str(error), True)]
    return [] if is_traced else [Finding("it has no coverage", "The coverage build records nothing.", True)]


def _repair(work: Work, findings: Sequence[Finding]) -> Repair | None:
    """Tries the next way to build it, if another could help."""
    draft, recipes = work.draft, recipes_for(work.draft.source, work.choices)
    if findings[0].criterion != FAILS or draft.recipe not in recipes[:-1]:
        return None
    recipe = recipes[recipes.index(draft.recipe) + 1]
    return replace(draft, recipe=recipe, build_failure=None), f"changed its build to `{recipe.build}`"


STAGE = Stage(
    "build",
    (
        "It compiles with no network, inside its own folder.",
        "The executable is the program that the docs describe, with its usual features.",
        "It starts, and finds the data files that it needs.",
        "It behaves alike twice.",
    ),
    _make,
    _judge,
    _repair,
)
