"""Replaces a long conversation with the model's own summary of it."""

from collections.abc import Callable, Sequence

from aerbench.agents.shell.bash import bash_tool, shortened
from aerbench.agents.shell.conversation import CHARACTERS_A_TOKEN, OPENING, Conversation
from aerbench.agents.shell.prompts import prompt
from aerbench.core.environment import Tool
from aerbench.core.errors import ContextOverflow
from aerbench.core.model import Message, Reply

Ask = Callable[[Sequence[Message], Sequence[Tool]], Reply]

_FULL = 2 / 3
"""Of the context. The rest is for a reply with its reasoning, one more result, and the summary."""
_LEAST_OF_A_MESSAGE = 300


def is_full(conversation: Conversation) -> bool:
    """A single turn is left alone: where the brief fills the context, a summary would free nothing."""
    return conversation.tokens >= _FULL * conversation.context_tokens and conversation.turns > 1


def summarise(ask: Ask, conversation: Conversation, brief: str) -> str:
    """Asks within the conversation, where the model has its reasoning and the provider its cache."""
    try:
        reply = ask([*conversation.messages, Message("user", _request(conversation))], [bash_tool()]).message
    except ContextOverflow:
        return summarise_shortened(ask, conversation, brief)
    if reply.calls or not reply.text.strip():
        return summarise_shortened(ask, conversation, brief)
    return reply.text


def summarise_shortened(ask: Ask, conversation: Conversation, brief: str) -> str:
    """Asks about a record of half the size, and then of an eighth. Past that the overflow stands."""
    entries = [_entry(message) for message in conversation.messages[OPENING:]]
    size = min(sum(map(len, entries)), conversation.context_tokens * CHARACTERS_A_TOKEN)

    def attempt(characters: int) -> str:
        each = max(_LEAST_OF_A_MESSAGE, 2 * characters // len(entries))
        latest = shortened("\n\n".join(shortened(entry, each) for entry in entries), characters)
        record = f"{conversation.summary}\n\n{latest}".strip()
        question = prompt("record", brief=brief, record=record, request=_request(conversation))
        return ask([Message("user", question)], []).message.text.strip() or record

    try:
        return attempt(size // 2)
    except ContextOverflow:
        return attempt(size // 8)


def _request(conversation: Conversation) -> str:
    return prompt("summarise", words=min(2000, max(100, conversation.context_tokens // 20)))


def _entry(message: Message) -> str:
    calls = [f"{call.name} {call.arguments}" for call in message.calls]
    return "\n".join(filter(None, [f"{message.role}:", message.text, *calls]))
