"""A task's presentation as plain data, which a written transform may change and the firewall can judge."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from aerbench.core.environment import Environment
from aerbench.core.task import Task

Json = Any
Surfaces = Mapping[str, Json]
"""Values, by the name of their knob."""


@dataclass(frozen=True)
class Knob:
    """One surface of a task: something that may change while the task stays what it is."""

    kind: Literal["choice", "labels", "names", "order", "orders"]
    """One of `choices`; a list of them; distinct words that aren't among them; a permutation; a list of those."""
    value: Json
    about: str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Presentation:
    question: str
    content: Json
    """The information that the knobs arrange, where that is small enough to hand over."""
    limits: Mapping[str, Json]
    """On top of the card's budget."""
    scoring: Mapping[str, Json]
    knobs: Mapping[str, Knob]


@runtime_checkable
class Presenter(Protocol):
    def presentation(self, task: Task) -> Presentation: ...

    def presented(self, task: Task, surfaces: Surfaces) -> Task:
        """The same task with these values, which the firewall has passed. It is never stored."""

    def glimpse(self, task: Task, environment: Environment) -> str:
        """Some of what an agent sees, for a person to compare. It holds no answer."""


@runtime_checkable
class Audited(Protocol):
    """A suite that knows its own shortcuts. No proposer or challenger can reach these transforms."""

    @property
    def audits(self) -> Mapping[str, str]:
        """What each does, by name."""

    def audited(self, task: Task, name: str) -> Task: ...


@dataclass(frozen=True)
class Written:
    """A transform as Python that nobody need trust: it only ever runs in the sandbox."""

    name: str
    code: str

    @property
    def label(self) -> str:
        return f"{self.name}#{hashlib.sha256(self.code.encode()).hexdigest()[:12]}"
