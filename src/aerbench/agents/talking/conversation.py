"""What the model sees, how large it is, and its form in a checkpoint."""

from dataclasses import asdict, dataclass
from typing import Any

from aerbench.core.model import Message, Reply, ToolCall

CHARACTERS_A_TOKEN = 3
"""Low for prose, since hex dumps and code take more tokens."""
OPENING = 2
"""The system prompt and the brief."""


@dataclass
class Conversation:
    messages: list[Message]
    context_tokens: int
    tokens: int = 0
    """The provider's count up to the last reply, and an estimate of what follows it."""
    summary: str = ""
    """Of all that came before these messages."""

    @property
    def turns(self) -> int:
        return sum(message.role == "assistant" for message in self.messages)

    def add(self, message: Message) -> None:
        self.messages.append(message)
        self.tokens += len(message.text) // CHARACTERS_A_TOKEN

    def add_reply(self, reply: Reply) -> None:
        self.messages.append(reply.message)
        self.tokens = reply.usage.tokens

    def restart(self, opening: str, summary: str) -> None:
        self.messages = [self.messages[0], Message("user", opening)]
        self.tokens, self.summary = 0, summary

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Conversation":
        return cls(**{**stored, "messages": list(map(_message, stored["messages"]))})


def _message(stored: dict[str, Any]) -> Message:
    calls = tuple(ToolCall(**call) for call in stored["calls"])
    return Message(
        **{**stored, "calls": calls, "answers": stored["answers"] and ToolCall(**stored["answers"])}
    )
