"""The loop: ask the model, run what it calls, and show it the results."""

from dataclasses import dataclass

from aerbench.agents.shell.bash import bash_tool, run_call
from aerbench.agents.shell.prompts import prompt
from aerbench.agents.talking.conversation import Conversation
from aerbench.agents.talking.dialogue import USUAL_CONTEXT_TOKENS, Dialogue
from aerbench.core.model import Message, ToolCall
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session


@dataclass(frozen=True)
class ShellAgent:
    context_tokens: int | None = None
    command_seconds: float = 600

    def run(self, session: Session) -> AgentOutcome:
        def execute(call: ToolCall, characters: int) -> str:
            return run_call(session, call, seconds=self.command_seconds, characters=characters)

        dialogue = self._open(session)
        while (reply := dialogue.reply([bash_tool()])).message.calls or reply.cut_short:
            dialogue.answer(reply, execute)
            session.checkpoint(dialogue.conversation.to_json)
        return "submitted"

    def _open(self, session: Session) -> Dialogue:
        if session.restored is not None:
            dialogue = Dialogue(session, Conversation.from_json(session.restored), prompt)
            dialogue.tell(prompt("resumed"))
            return dialogue
        opening = [
            Message("system", prompt("system", seconds=self.command_seconds)),
            Message("user", session.brief),
        ]
        return Dialogue(session, Conversation(opening, self.context_tokens or USUAL_CONTEXT_TOKENS), prompt)
