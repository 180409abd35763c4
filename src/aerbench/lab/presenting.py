"""Turns the names of an arm's transforms into the task that its agent meets.

A name is one of four kinds. They apply in this order: an audit of the suite's own (`audit:b0`); moves
(`ranking:shuffle`) and written transforms (`mine#1f3a...`), as they were given; and the layers of worlds (`order`).
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from aerbench.agents.runtimes.modules import MODULES
from aerbench.core.errors import InputError
from aerbench.core.presentation import Audited, Presentation, Presenter, Surfaces, Written
from aerbench.core.task import Task
from aerbench.core.transform import SURFACE
from aerbench.suites import suite_named
from aerbench.transforms import TRANSFORMS, is_layer
from aerbench.transforms.papers import Papers
from aerbench.transforms.switches import TOOLS, Switches
from aerbench.transforms.written.files import INSTALLED, names_a_transform_file, read_transform
from aerbench.transforms.written.firewall import are_sound, passed
from aerbench.transforms.written.grammar import move_named, written

AUDIT = "audit:"
B0 = f"{AUDIT}b0"
_AGENTS_TOOLS = ("bash", *(module.form.name for module in MODULES.values() if module.form))


def read_transforms(given: Sequence[str], home: Path = Path()) -> tuple[tuple[str, ...], tuple[Written, ...]]:
    """An arm's `transforms` and `written`, from names and files."""
    files = {name: read_transform(home / name) for name in given if names_a_transform_file(name)}
    files |= {name: INSTALLED[name] for name in given if name not in TRANSFORMS and name in INSTALLED}
    names = (files[name].label if name in files else name.strip().lower() for name in given)
    return tuple(name for name in names if name != "none"), tuple(files.values())


def presenter_of(task: Task) -> Presenter:
    if isinstance(suite := suite_named(task.card.suite), Presenter):
        return suite
    if SURFACE in task.private:
        return Switches({name: entry.summary for name, entry in TRANSFORMS.items()})
    return Papers()


def surfaces_of(
    tasks: Sequence[Task], names: Sequence[str], code: Sequence[Written], hidden: tuple[Path, ...] = ()
) -> list[Surfaces]:
    """What the moves and written transforms among the names make of each task. Raises Rejected."""
    wanted = [name for name in names if not (is_layer(name) or name.startswith(AUDIT))]
    if not (wanted and tasks):
        return [{} for _ in tasks]
    pairs = [(task, _guarded(presenter_of(task).presentation(_audited(task, names)))) for task in tasks]
    knobs, known = pairs[0][1].knobs, {each.label: each for each in code}
    return passed(
        [known.get(name) or written([move_named(name, knobs)], knobs) for name in wanted], pairs, hidden
    )


def presented(task: Task, names: Sequence[str], surfaces: Surfaces) -> Task:
    """It runs no transform's code, so a ledger's `surfaces` are enough to replay an episode."""
    task = _audited(task, names)
    return presenter_of(task).presented(task, surfaces) if surfaces else task


def could_be_presented(task: Task, names: Sequence[str], surfaces: Surfaces) -> bool:
    return not surfaces or are_sound(surfaces, presenter_of(task).presentation(_audited(task, names)).knobs)


def _guarded(presentation: Presentation) -> Presentation:
    """A tool that took the name of one of the agent's own could no longer be called."""
    knobs = dict(presentation.knobs)
    if tools := knobs.get(TOOLS):
        knobs[TOOLS] = replace(tools, choices=(*tools.choices, *_AGENTS_TOOLS))
    return replace(presentation, knobs=knobs)


def _audited(task: Task, names: Sequence[str]) -> Task:
    suite = suite_named(task.card.suite)
    for name in (name.removeprefix(AUDIT) for name in names if name.startswith(AUDIT)):
        if not isinstance(suite, Audited):
            raise InputError(f"{task.card.suite} has no audits, such as {AUDIT}{name}. Only syn-ledger has.")
        if name not in suite.audits:
            raise InputError(f"unknown audit {name!r}. Choose from {', '.join(suite.audits)}.")
        task = suite.audited(task, name)
    return task
