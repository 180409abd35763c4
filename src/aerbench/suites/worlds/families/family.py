"""What a family of worlds is."""

from collections.abc import Callable
from dataclasses import dataclass

from aerbench.suites.worlds.making.draft import Draft


@dataclass(frozen=True)
class Family:
    draw: Callable[[Draft], None]
    """Fills in one day."""
    horizons: tuple[int, int, int]
    """The default at each level."""
    is_series: bool = False
