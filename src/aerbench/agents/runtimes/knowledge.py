"""What the modules share: goals, findings, and facts with their sources."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel

Layer = Literal["memory", "policy", "goal"]


@dataclass
class Goal:
    number: int
    text: str
    amendments: list[str] = field(default_factory=list)
    dropped: bool = False


class Report(BaseModel):
    """What the model makes of one piece of news."""

    text: str
    source: str
    effect: Literal["fact", "rule", "add_goal", "amend_goal", "replace_goal", "drop_goal"]
    goal: int | None = None
    authority: Literal["confirmed", "unchecked", "none"]
    certainty: Literal["decided", "hearsay"]

    @property
    def is_on_a_goal(self) -> bool:
        """Whether it changes one that already stands."""
        return self.effect in ("amend_goal", "replace_goal", "drop_goal")


@dataclass
class Finding:
    """A report on its way through the modules' `learn`."""

    report: Report
    layer: Layer
    fate: Literal["open", "set aside", "written to the goal"] = "open"


@dataclass
class Fact:
    fields: dict[str, Any]
    source: str
    """The call that last showed it, or the model's word for where it came from."""
    changed_at: int
    """The number of the action that first showed this version."""
    version: int = 1
    changed: list[str] = field(default_factory=list)
    """The fields in which it differs from the version before."""
    verified: bool = False


@dataclass
class Knowledge:
    goals: list[Goal] = field(default_factory=list)
    facts: dict[str, Fact] = field(default_factory=dict)
    """By the tool that shows each and what identifies it, with the last to change at the end."""
    operations: int = 0
    """How many have been proposed."""

    @property
    def active(self) -> list[Goal]:
        return [goal for goal in self.goals if not goal.dropped]

    def goal(self, number: int | None) -> Goal | None:
        return next((goal for goal in self.active if goal.number == number), None)

    def add_goal(self, text: str) -> None:
        self.goals.append(Goal(len(self.goals) + 1, text))
