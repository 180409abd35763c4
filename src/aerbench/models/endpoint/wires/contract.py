"""What the endpoint needs to know of a wire format."""

from dataclasses import dataclass
from typing import Protocol

from aerbench.core.model import Message, ModelSpec
from aerbench.models.endpoint.untrusted import Json


@dataclass(frozen=True)
class Counts:
    """As the provider reports them, 0 where it doesn't. The input includes what is cached."""

    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0


class Reading(Protocol):
    """A reply, as far as it has come."""

    counts: Counts
    complete: bool
    filtered: bool

    def take_whole(self, reply: Json) -> None: ...

    def take_event(self, event: Json) -> bool:
        """Whether the agent is to see it."""

    def message(self) -> Message: ...


class Wire(Protocol):
    name: str
    route: str
    """After `/v1`."""

    def check(self, body: Json) -> None:
        """Raises Refusal."""

    def conversation(self, body: Json) -> list[Message]: ...

    def reading(self, body: Json) -> Reading: ...

    def decoding(self, body: Json, spec: ModelSpec) -> Json:
        """The request with the arm's reasoning effort, and without what would be billed at another price."""

    def output_limit(self, body: Json) -> int:
        """0 for none."""

    def limited(self, body: Json, tokens: int) -> Json: ...

    def error(self, status: int, message: str) -> Json: ...


def openai_error(status: int, message: str) -> Json:
    kind = "insufficient_quota" if status == 402 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def without(body: Json, *names: str) -> Json:
    return {name: value for name, value in body.items() if name not in names}
