"""A model that works when the person asks it to. Its conversation lasts through a pause."""

import threading
from collections.abc import Callable
from typing import Any

from aerbench.adapters.guest import BASH, COMMAND_SECONDS
from aerbench.agents.shell.bash import run_call
from aerbench.agents.shell.prompts import prompt as shell_prompt
from aerbench.agents.talking.conversation import Conversation
from aerbench.agents.talking.dialogue import USUAL_CONTEXT_TOKENS, Dialogue
from aerbench.agents.talking.prompts import Prompts
from aerbench.core.errors import ContentRefused, ContextOverflow, InputError, ProviderError
from aerbench.core.model import Message, ModelSpec, ToolCall
from aerbench.core.session import Session
from aerbench.models.pricing import context_window

prompt = Prompts(__package__)


class Teammate:
    def __init__(self, session: Session, model: ModelSpec) -> None:
        opening = [Message("system", prompt("system")), Message("user", session.brief)]
        self._conversation = (
            Conversation(opening, context_window(model) or USUAL_CONTEXT_TOKENS)
            if session.restored is None
            else Conversation.from_json(session.restored)
        )

    def state(self) -> dict[str, Any]:
        return self._conversation.to_json()

    def work(
        self, session: Session, request: str, show: Callable[[str], None], stop: threading.Event
    ) -> None:
        """A failure of the model ends its turn, and not the person's episode."""

        def execute(call: ToolCall, characters: int) -> str:
            if stop.is_set():
                return "Not run: the person interrupted."
            show(f"[model] {call.arguments}")
            result = run_call(session, call, seconds=COMMAND_SECONDS, characters=characters)
            show(result)
            return result

        dialogue = Dialogue(session, self._conversation, shell_prompt)
        dialogue.tell(request)
        try:
            while not stop.is_set():
                reply = dialogue.reply([BASH])
                if reply.message.text:
                    show(f"[model] {reply.message.text}")
                if not (reply.message.calls or reply.cut_short):
                    return
                dialogue.answer(reply, execute)
        except (ProviderError, ContextOverflow, ContentRefused, InputError) as error:
            show(f"The model's turn ended: {error}")
