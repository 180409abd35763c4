"""The hooks through which a module takes part in the loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.core.environment import Tool
from aerbench.core.session import Session

Proceed = Callable[[Call], Outcome]


@dataclass(frozen=True)
class Section:
    """A part of the first message, after the brief."""

    introduction: str
    outcomes: Sequence[Outcome] = ()
    """Kept apart from the text, so that a later module can choose among them."""

    @property
    def text(self) -> str:
        return "\n\n".join([self.introduction, *(outcome.record for outcome in self.outcomes)])


class Settings(BaseModel):
    """What a harness may say of a module."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Module:
    """Made afresh for each episode. Hooks run in the harness's order, and each does nothing unless overridden.

    A module reaches the world and the model only through the session, so all that it does is charged.
    """

    settings_kind: ClassVar[type[Settings]] = Settings

    def __init__(self, session: Session, settings: Any, context_tokens: int) -> None:
        self.session = session
        self.settings = settings
        self.context_tokens = context_tokens

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        """Adds to the first message, or changes what earlier modules added."""
        return sections

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        """Adds or withholds tools, before each model call. A module answers its own tools in `call`."""
        return tools

    def aside(self) -> str:
        """Shown at the end of the next request alone, so it outlasts compaction and never piles up."""
        return ""

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        """Stands around each of the model's calls. It may refuse, repeat, or follow it with calls of its own."""
        return proceed(call)

    def objection(self) -> str:
        """Why the model, which has replied without a call, should go on."""
        return ""

    def close(self) -> None:
        """The episode is over, perhaps for want of budget. The place to write to the carry."""

    def state(self) -> object:
        """JSON for a checkpoint."""
        return None

    def restore(self, state: Any) -> None:
        """Called in place of `opening` in an episode that is resumed."""
