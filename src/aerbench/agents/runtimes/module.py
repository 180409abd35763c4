"""The hooks through which a module takes part in the loop."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict, TypeAdapter

from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.operation import Operation
from aerbench.core.environment import Tool

if TYPE_CHECKING:
    from aerbench.agents.runtimes.work import Work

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


@dataclass
class _Nothing:
    pass


class Module:
    """Made afresh for each episode. Hooks run in the harness's order, and each does nothing unless overridden.

    A module reaches the world and the model only through `work`, so all that it does is charged.
    """

    settings_kind: ClassVar[type[Settings]] = Settings
    kept_kind: ClassVar[type] = _Nothing
    """A dataclass for its state, which is `kept`. It goes into checkpoints."""
    guide: ClassVar[str] = ""
    """A paragraph for the system prompt."""
    form: ClassVar[type[Form] | None] = None
    """A tool of its own, whose calls go to `answer`."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Modules without which it would do nothing."""

    def __init__(self, work: "Work", settings: Any) -> None:
        self.work = work
        self.session = work.session
        self.settings = settings
        self.kept: Any = self.kept_kind()

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        """Adds to the first message, or changes what earlier modules added."""
        return sections

    def window(self, tokens: int) -> int:
        """How many tokens the conversation may take before it is compacted."""
        return tokens

    def begin(self) -> None:
        """Before the first turn, and not on a resume. From now on the model can be consulted."""

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        """Adds, changes or withholds tools, before each model call."""
        return tools

    def aside(self) -> str:
        """Shown at the end of the next request alone, so it outlasts compaction and never piles up."""
        return ""

    def reconsider(self, draft: Sequence[Call]) -> bool:
        """Sees a reply's calls before any is made. True discards the reply, and the model is asked again."""
        return False

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        """Stands around each call of the model's or a module's. It may decline it, answer it or record it."""
        return proceed(call)

    def answer(self, form: Any) -> str:
        """The result of a call of its `form`. It may raise BrokenCall."""
        return ""

    def conclude(self, operation: Operation) -> None:
        """Follows a write that was executed, before the next write and before the turn ends."""

    def learn(self, finding: Finding) -> None:
        """May route it, set it aside or store it."""

    def end_turn(self) -> None:
        """All of a reply's calls have been made."""

    def objection(self) -> str:
        """Why the model, which has replied without a call, should go on."""
        return ""

    def close(self) -> None:
        """The episode is over, perhaps for want of budget. The place for `work.leave`.

        It isn't called where the episode ended before every module had begun.
        """

    def state(self) -> object:
        return asdict(self.kept)

    def restore(self, state: Any) -> None:
        self.kept = TypeAdapter(self.kept_kind).validate_python(state)
