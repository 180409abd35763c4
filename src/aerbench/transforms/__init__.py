"""Changes of how a task is presented, which leave the task alone."""

from collections.abc import Sequence

from aerbench.core.errors import InputError
from aerbench.core.task import Task
from aerbench.core.transform import AS_RELEASED, Transform


def require_transforms(names: Sequence[str]) -> None:
    if names:
        raise InputError(f"unknown transform {names[0]!r}.")


def transform_of(task: Task, names: Sequence[str]) -> Transform:
    """These transforms, one over another, drawn alike for every episode on the task."""
    require_transforms(names)
    return AS_RELEASED
