"""Each call as the ledger keeps it: only what follows the part that the last call shared."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from itertools import takewhile

from aerbench.core.ledger import Event
from aerbench.core.model import Message, ToolCall


class Transcript:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        self._last: Sequence[Message] = ()

    def add(self, messages: Sequence[Message], reply: Message) -> Event:
        pairs = zip(self._last, messages, strict=False)
        kept = sum(1 for _ in takewhile(lambda pair: _same(*pair), pairs))
        calls = {call.id: call for message in (*self._last, *messages) for call in message.calls}
        self._last = [*messages, reply]
        new = [self._stored(message, calls) for message in messages[kept:]]
        return {"kept": kept, "messages": new, "reply": self._stored(reply, calls)}

    def _stored(self, message: Message, calls: dict[str, ToolCall]) -> Event:
        """Redacted here too, since a stream may bring the key in pieces."""
        # Once for each call, or many short answers to a long call would each copy it into the ledger.
        answers = message.answers and calls.pop(message.answers.id, message.answers)
        plain = Message(
            message.role,
            self._redact(message.text),
            tuple(map(self._redacted, message.calls)),
            answers and self._redacted(answers),
            self._redact(message.reasoning),
        )
        return {name: value for name, value in asdict(plain).items() if value}

    def _redacted(self, call: ToolCall) -> ToolCall:
        return replace(call, arguments=self._redact(call.arguments))


def _same(first: Message, second: Message) -> bool:
    """Many agents send a reply back without its reasoning."""
    return first == second or replace(first, reasoning="") == replace(second, reasoning="")
