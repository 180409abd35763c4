"""The loop: ask the model, run what it calls, and show it the results."""

from dataclasses import dataclass

from aerbench.agents.shell.bash import bash_tool, run_call
from aerbench.agents.shell.prompts import prompt
from aerbench.agents.shell.typed import run_typed, typed_tools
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
            if not session.has_shell:
                return run_typed(session, call, characters=characters)
            return run_call(session, call, seconds=self.command_seconds, characters=characters)

        dialogue, tools = self._open(session), [bash_tool()] if session.has_shell else typed_tools()
        while (reply := dialogue.reply(tools)).message.calls or reply.cut_short:
            dialogue.answer(reply, execute)
            session.checkpoint(dialogue.conversation.to_json)
        return "submitted"

    def _open(self, session: Session) -> Dialogue:
        if session.restored is not None:
            dialogue = Dialogue(session, Conversation.from_json(session.restored), prompt)
            dialogue.tell(prompt("resumed"))
            return dialogue
        opening = [
            Message(
                "system",
                prompt("system" if session.has_shell else "system_typed", seconds=self.command_seconds),
            ),
            Message("user", session.brief),
        ]
        return Dialogue(session, Conversation(opening, self.context_tokens or USUAL_CONTEXT_TOKENS), prompt)
