"""What an agent acts on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from aerbench.core.files import Files

Arguments = Mapping[str, Any]
"""A JSON object, in the shape that the tool's schema gives."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Mapping[str, Any]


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

    def close(self) -> None: ...
