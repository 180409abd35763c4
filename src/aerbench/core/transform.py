"""How a task is presented, apart from what it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from aerbench.core.environment import Arguments, Environment

SURFACE = "surface.json"
"""In the private half of a task that can be transformed."""


@dataclass(frozen=True)
class Surface:
    """What a suite says may change in one task without changing the task."""

    seed: str
    """Secret, so that no agent can foresee how a transform is drawn."""
    names: Mapping[str, tuple[str, ...]]
    """By kind, such as `order` or `person`: the names of things, each a single word of letters, digits and `-`."""
    spare_names: Mapping[str, tuple[str, ...]]
    """By kind, as many other names, which the task doesn't use."""
    wordings: Mapping[str, tuple[str, ...]]
    """Phrases of the briefs, the tools' descriptions and the results, each with others that mean the same."""
    synonyms: Mapping[str, tuple[str, ...]]
    """Other names for each tool."""


class Transform(Protocol):
    def wrap(self, environment: Environment) -> Environment: ...

    def brief(self, text: str) -> str: ...

    def expressed(self, tool: str, arguments: Arguments) -> tuple[str, Arguments]:
        """A call of the task's own environment, as it is made through the wrapped one."""


class _AsReleased:
    def wrap(self, environment: Environment) -> Environment:
        return environment

    def brief(self, text: str) -> str:
        return text

    def expressed(self, tool: str, arguments: Arguments) -> tuple[str, Arguments]:
        return tool, arguments


AS_RELEASED: Transform = _AsReleased()
