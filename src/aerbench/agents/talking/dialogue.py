"""Asks the model for its next reply, and replaces a long conversation with the model's own summary of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aerbench.agents.talking.conversation import CHARACTERS_A_TOKEN, OPENING, Conversation
from aerbench.agents.talking.prompts import Prompts, prompt
from aerbench.agents.talking.showing import budget_left, shortened
from aerbench.core.environment import Tool
from aerbench.core.errors import ContextOverflow
from aerbench.core.model import Message, Reply, ToolCall
from aerbench.core.session import Session

USUAL_CONTEXT_TOKENS = 128_000
_SMALLEST_CONTEXT_TOKENS = 2_000
_MOST_OUTPUT_CHARACTERS = 20_000
_FULL = 2 / 3
"""Of the context. The rest is for a reply with its reasoning, one more result, and the summary."""
_LEAST_OF_A_MESSAGE = 300


@dataclass(frozen=True)
class Dialogue:
    session: Session
    conversation: Conversation
    prompts: Prompts
    """The agent's own `summarise` and `continued`."""

    def reply(self, tools: Sequence[Tool]) -> Reply:
        reply = self.ask(tools)
        self.conversation.add_reply(reply)
        return reply

    def tell(self, text: str) -> None:
        self.conversation.add(Message("user", self._with_budget(text)))

    def answer(self, reply: Reply, run: Callable[[ToolCall, int], str]) -> None:
        """`run` is given each whole call, and the characters that its result may take."""
        calls = reply.message.calls
        if not calls and reply.cut_short:
            self.tell(prompt("cut_short"))
        for call in calls:
            room = min(_MOST_OUTPUT_CHARACTERS, self.conversation.context_tokens // 2 // len(calls))
            result = prompt("cut_call") if reply.cut_short and call is calls[-1] else run(call, room)
            self.conversation.add(Message("tool", self._with_budget(result), answers=call))

    def ask(self, tools: Sequence[Tool], aside: Sequence[Message] = ()) -> Reply:
        """The reply isn't added to the conversation. `aside` follows that in this request alone."""
        conversation = self.conversation
        # A single turn is left alone: where the brief fills the context, a summary would free nothing.
        if conversation.tokens >= _FULL * conversation.context_tokens and conversation.turns > 1:
            self._restart(self._summary(tools))
        try:
            return self.session.ask([*conversation.messages, *aside], tools)
        except ContextOverflow:
            if not conversation.turns:
                raise
        # The context is smaller than was thought, so the next summary comes before it is reached.
        overflowed_at = max(conversation.tokens, _SMALLEST_CONTEXT_TOKENS)
        conversation.context_tokens = min(conversation.context_tokens, overflowed_at)
        self._restart(self._summary_of_record())
        return self.session.ask([*conversation.messages, *aside], tools)

    def _summary(self, tools: Sequence[Tool]) -> str:
        """Asks within the conversation, where the model has its reasoning and the provider its cache."""
        try:
            reply = self.session.ask([*self.conversation.messages, Message("user", self._request())], tools)
        except ContextOverflow:
            return self._summary_of_record()
        if reply.message.calls or not reply.message.text.strip():
            return self._summary_of_record()
        return reply.message.text

    def _summary_of_record(self) -> str:
        """Asks about a record of half the size, and then of an eighth. Past that the overflow stands."""
        conversation = self.conversation
        entries = [_entry(message) for message in conversation.messages[OPENING:]]
        size = min(sum(map(len, entries)), conversation.context_tokens * CHARACTERS_A_TOKEN)

        def attempt(characters: int) -> str:
            each = max(_LEAST_OF_A_MESSAGE, 2 * characters // len(entries))
            latest = shortened("\n\n".join(shortened(entry, each) for entry in entries), characters)
            record = f"{conversation.summary}\n\n{latest}".strip()
            question = prompt("record", brief=self.session.brief, record=record, request=self._request())
            return self.session.ask([Message("user", question)], []).message.text.strip() or record

        try:
            return attempt(size // 2)
        except ContextOverflow:
            return attempt(size // 8)

    def _request(self) -> str:
        return self.prompts("summarise", words=min(2000, max(100, self.conversation.context_tokens // 20)))

    def _restart(self, summary: str) -> None:
        session, kept = self.session, shortened(summary, self.conversation.context_tokens)
        session.note(f"the context was compacted at about {self.conversation.tokens:,} tokens")
        budget = budget_left(session.meter)
        self.conversation.restart(
            self.prompts("continued", brief=session.brief, summary=kept, budget=budget), kept
        )

    def _with_budget(self, text: str) -> str:
        return f"{text}\n{budget_left(self.session.meter)}"


def _entry(message: Message) -> str:
    calls = [f"{call.name} {call.arguments}" for call in message.calls]
    return "\n".join(filter(None, [f"{message.role}:", message.text, *calls]))
