"""Changes of how a task is presented, which leave the task alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.task import Task
from aerbench.core.transform import AS_RELEASED, SURFACE, Surface, Transform
from aerbench.transforms.distractors import distractors
from aerbench.transforms.implementation import implementation
from aerbench.transforms.layer import Stack
from aerbench.transforms.names import other_names
from aerbench.transforms.order import order
from aerbench.transforms.swap import Swap
from aerbench.transforms.switches import TOOLS, surface_of, switched
from aerbench.transforms.tool_names import tool_names
from aerbench.transforms.wording import wording


@dataclass(frozen=True)
class Entry:
    summary: str
    draw: Callable[[Surface, Key], Transform]


TRANSFORMS: Mapping[str, Entry] = {
    "wording": Entry("says the same in other words", wording),
    "names": Entry("gives things and people other names", other_names),
    "tool-names": Entry("gives the tools other names", tool_names),
    "distractors": Entry("adds irrelevant tools and fields", distractors),
    "order": Entry("shuffles tools, arguments, fields and rows", order),
    "implementation": Entry("gives arguments and results other shapes", implementation),
}
"""From the innermost, whatever order they are asked for in: a set of transforms is one protocol."""


def is_layer(name: str) -> bool:
    """The name of a move or an audit has a colon, and the label of a written transform a hash."""
    return ":" not in name and "#" not in name


def require_transforms(names: Sequence[str]) -> None:
    for name in filter(is_layer, names):
        if name not in TRANSFORMS:
            raise InputError(
                f"unknown transform {name!r}. Choose from {', '.join(TRANSFORMS)}; or give SURFACE:MOVE, or a .py file."
            )


def transform_of(task: Task, names: Sequence[str]) -> Transform:
    """The layers among these and those that are switched on, one over another, alike for every episode."""
    require_transforms(names)
    surfaces = switched(task)
    names = [*filter(is_layer, names), *surfaces]
    if not names:
        return AS_RELEASED
    if SURFACE not in task.private:
        raise InputError(
            f"the transform {names[0]!r} can't be used on task {task.card.id}: its suite, {task.card.suite}, "
            "doesn't say what may change in it. Leave the transform out, or give a move (docs/transforms.md)."
        )
    surface = surface_of(task)
    key = Key.from_secret(surface.seed)
    layers = [entry.draw(surface, key.child(name)) for name, entry in TRANSFORMS.items() if name in names]
    renamed = zip(sorted(surface.synonyms), surfaces.get(TOOLS, ()), strict=False)
    return Stack(layers + [Swap(renamed)] * (TOOLS in surfaces))
