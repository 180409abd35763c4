"""The loop: ask the model, run what it calls, and show it the results."""

from dataclasses import dataclass

from aerbench.agents.shell import compaction
from aerbench.agents.shell.bash import bash_tool, budget_left, run_call, shortened
from aerbench.agents.shell.conversation import Conversation
from aerbench.agents.shell.prompts import prompt
from aerbench.core.errors import ContextOverflow
from aerbench.core.model import Message, Reply
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session

_USUAL_CONTEXT_TOKENS = 128_000
_SMALLEST_CONTEXT_TOKENS = 2_000
_MOST_OUTPUT_CHARACTERS = 20_000


@dataclass(frozen=True)
class ShellAgent:
    context_tokens: int | None = None
    command_seconds: float = 600

    def run(self, session: Session) -> AgentOutcome:
        loop = _Loop(session, self._opening(session), self.command_seconds)
        while loop.turn():
            session.checkpoint(loop.conversation.to_json)
        return "submitted"

    def _opening(self, session: Session) -> Conversation:
        if session.restored is not None:
            conversation = Conversation.from_json(session.restored)
            conversation.add(Message("user", f"{prompt('resumed')}\n{budget_left(session.meter)}"))
            return conversation
        system = Message("system", prompt("system", seconds=self.command_seconds))
        return Conversation(
            [system, Message("user", session.brief)], self.context_tokens or _USUAL_CONTEXT_TOKENS
        )


@dataclass(frozen=True)
class _Loop:
    session: Session
    conversation: Conversation
    command_seconds: float

    def turn(self) -> bool:
        """False once the model is done."""
        reply = self._next_reply()
        self.conversation.add_reply(reply)
        if reply.message.calls:
            self._answer(reply)
        elif reply.cut_short:
            self.conversation.add(Message("user", self._with_budget(prompt("cut_short"))))
        return bool(reply.message.calls) or reply.cut_short

    def _next_reply(self) -> Reply:
        conversation, brief = self.conversation, self.session.brief
        if compaction.is_full(conversation):
            self._restart(compaction.summarise(self.session.ask, conversation, brief))
        try:
            return self.session.ask(conversation.messages, [bash_tool()])
        except ContextOverflow:
            if not conversation.turns:
                raise
        # The context is smaller than was thought, so the next summary comes before it is reached.
        overflowed_at = max(conversation.tokens, _SMALLEST_CONTEXT_TOKENS)
        conversation.context_tokens = min(conversation.context_tokens, overflowed_at)
        self._restart(compaction.summarise_shortened(self.session.ask, conversation, brief))
        return self.session.ask(conversation.messages, [bash_tool()])

    def _answer(self, reply: Reply) -> None:
        calls = reply.message.calls
        characters = min(_MOST_OUTPUT_CHARACTERS, self.conversation.context_tokens // 2 // len(calls))
        for call in calls:
            if reply.cut_short and call is calls[-1]:
                result = prompt("cut_call")
            else:
                result = run_call(self.session, call, seconds=self.command_seconds, characters=characters)
            self.conversation.add(Message("tool", self._with_budget(result), answers=call))

    def _restart(self, summary: str) -> None:
        session, kept = self.session, shortened(summary, self.conversation.context_tokens)
        session.note(f"the context was compacted at about {self.conversation.tokens:,} tokens")
        opening = prompt("continued", brief=session.brief, summary=kept, budget=budget_left(session.meter))
        self.conversation.restart(opening, kept)

    def _with_budget(self, text: str) -> str:
        return f"{text}\n{budget_left(self.session.meter)}"
