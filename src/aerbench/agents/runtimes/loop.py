"""The one loop that every rung runs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

from aerbench.agents.runtimes.calls import BrokenCall, Call, perform
from aerbench.agents.runtimes.harness import Harness
from aerbench.agents.runtimes.module import Module, Proceed, Section
from aerbench.agents.runtimes.plans import read_plan
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.talking.conversation import Conversation
from aerbench.agents.talking.dialogue import USUAL_CONTEXT_TOKENS, Dialogue
from aerbench.agents.talking.showing import shortened
from aerbench.core.environment import Tool
from aerbench.core.model import Message, Reply, ToolCall
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session

_LEAST_OF_A_RESULT = 10_000
"""Characters. A page that loses its middle is of no use, and asking again gives the same page."""


@dataclass(frozen=True)
class Runtime:
    harness: Harness
    context_tokens: int | None = None

    def run(self, session: Session) -> AgentOutcome:
        context_tokens = self.context_tokens or USUAL_CONTEXT_TOKENS
        modules = self.harness.start(session, context_tokens)
        try:
            _Loop(session, modules, self.harness.acting == "plan", context_tokens).run()
        finally:
            for module in modules.values():
                module.close()
        return "submitted"


class _Loop:
    def __init__(
        self, session: Session, modules: dict[str, Module], blind: bool, context_tokens: int
    ) -> None:
        self._session = session
        self._modules = modules
        self._blind = blind
        self._finished = False
        self._proceed: Proceed = partial(perform, session)
        for module in reversed(modules.values()):
            self._proceed = partial(module.call, proceed=self._proceed)
        self._dialogue = self._open(context_tokens) if session.restored is None else self._resume()

    def run(self) -> None:
        while self._turn():
            self._session.checkpoint(self._state)

    def _turn(self) -> bool:
        """False once the work is over."""
        tools = self._tools()
        asides = [Message("user", text) for module in self._modules.values() if (text := module.aside())]
        reply = self._dialogue.reply(() if self._blind else tools, asides)
        if self._blind:
            self._carry_out(reply, tools)
            return False
        if reply.message.calls or reply.cut_short:
            self._dialogue.answer(reply, partial(self._execute, tools))
            return not self._finished
        objection = next(filter(None, (module.objection() for module in self._modules.values())), "")
        if objection:
            self._dialogue.tell(objection)
        return bool(objection)

    def _carry_out(self, reply: Reply, tools: Sequence[Tool]) -> None:
        plan = read_plan(reply.message)
        self._session.note(f"steps in the plan: {len(plan)}")
        for call in plan:
            self._execute(tools, call, 0)

    def _execute(self, tools: Sequence[Tool], written: ToolCall, characters: int) -> str:
        if self._finished:
            return "Not run: the work is over."
        try:
            call = Call.read(written, tools)
        except BrokenCall as problem:
            self._session.refuse(str(problem))
            return f"Not run: {problem}"
        outcome = self._proceed(call)
        self._finished = outcome.finishes
        return shortened(outcome.text, max(characters, _LEAST_OF_A_RESULT))

    def _tools(self) -> Sequence[Tool]:
        return reduce(lambda tools, module: module.tools(tools), self._modules.values(), self._session.tools)

    def _open(self, context_tokens: int) -> Dialogue:
        sections: Sequence[Section] = ()
        for module in self._modules.values():
            sections = module.opening(sections)
        parts = [self._session.brief, *(section.text for section in sections)]
        if self._blind:
            parts.append(prompt("plan", tools="\n".join(map(_described, self._tools()))))
        opening = [
            Message("system", prompt("system_plan" if self._blind else "system_tools")),
            Message("user", "\n\n---\n\n".join(parts)),
        ]
        return Dialogue(self._session, Conversation(opening, context_tokens), prompt)

    def _resume(self) -> Dialogue:
        state = self._session.restored
        for name, module in self._modules.items():
            module.restore(state["modules"][name])
        dialogue = Dialogue(self._session, Conversation.from_json(state["conversation"]), prompt)
        dialogue.tell(prompt("resumed"))
        return dialogue

    def _state(self) -> object:
        modules = {name: module.state() for name, module in self._modules.items()}
        return {"conversation": self._dialogue.conversation.to_json(), "modules": modules}


def _described(tool: Tool) -> str:
    fields = {
        "name": tool.name,
        "description": tool.description,
        "effect": tool.effect,
        "schema": dict(tool.schema),
    }
    return json.dumps(fields)
