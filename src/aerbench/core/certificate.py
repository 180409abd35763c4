"""The evidence that a task is fair."""

from collections.abc import Mapping
from dataclasses import dataclass

FLOOR = 0.15
"""The most that a control may score on any one task."""
MEAN_FLOOR = 0.05
"""The most that it may average over tasks."""


@dataclass(frozen=True)
class Certificate:
    counts: Mapping[str, int]
    """What was checked. Each suite counts things of its own."""
    controls: Mapping[str, float]
    """The score of each answer that was made without doing the task."""
    flaws: tuple[str, ...] = ()
    redraws: tuple[str, ...] = ()
    """Why each earlier draw of the task was thrown away."""

    @property
    def certified(self) -> bool:
        return not self.flaws
