"""What an agent acts on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from aerbench.core.files import Files

Arguments = Mapping[str, Any]
"""A JSON object, in the shape that the tool's schema gives."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Mapping[str, Any]
    effect: Literal["reads", "reversible", "irreversible", "finishes"] | None = None
    """What a call does to the environment, where that is declared. One that `finishes` says that the work is over."""

    def as_function(self) -> dict[str, Any]:
        """As chat completions take it."""
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


@dataclass(frozen=True)
class Observation:
    """What one call gave back. A status other than 0 is a refusal or failure that the agent should see."""

    stdout: bytes = b""
    stderr: bytes = b""
    status: int = 0
    files: Files = field(default_factory=dict)

    @classmethod
    def refusal(cls, message: str) -> "Observation":
        """The bench's own refusal. No target exits with its status."""
        return cls(stderr=f"{message}\n".encode(errors="backslashreplace"), status=REFUSED)


REFUSED = 125


class Environment(Protocol):
    """Runs on logical time: the same calls in the same order give the same observations."""

    @property
    def tools(self) -> Sequence[Tool]: ...

    def call(self, name: str, arguments: Arguments) -> Observation:
        """One action. Arguments of the wrong shape get a refusal, not an exception."""

    def next_episode(self) -> None:
        """Time passes between two episodes of a series."""

    def close(self) -> None: ...
