"""The one loop that every rung runs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial, reduce
from typing import Any

from pydantic import TypeAdapter

from aerbench.agents.runtimes.calls import BrokenCall, Call
from aerbench.agents.runtimes.harness import Harness
from aerbench.agents.runtimes.knowledge import Knowledge
from aerbench.agents.runtimes.module import Section
from aerbench.agents.runtimes.plans import read_plan
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.step import Step
from aerbench.agents.runtimes.work import Work
from aerbench.agents.talking.conversation import CHARACTERS_A_TOKEN, Conversation
from aerbench.agents.talking.dialogue import USUAL_CONTEXT_TOKENS, Dialogue
from aerbench.agents.talking.showing import shortened
from aerbench.core.environment import Tool
from aerbench.core.model import Message, Reply, ToolCall
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session

AFTER_THE_BRIEF = "\n\n---\n\n"
_LEAST_OF_A_RESULT = 10_000
"""Characters. A page that loses its middle is of no use, and asking again gives the same page."""
_MOST_DRAFTS = 4


@dataclass(frozen=True)
class Runtime:
    harness: Harness
    context_tokens: int | None = None

    def run(self, session: Session) -> AgentOutcome:
        work = self._work(session)
        # Outside the `try`: a module that hasn't yet read its carry would write an empty one over it.
        loop = _Loop(work, self.harness.acting == "plan")
        try:
            while loop.turn():
                session.checkpoint(loop.state)
        finally:
            for module in work.modules.values():
                module.close()
            if work.left:
                session.write(work.left)
        return "submitted"

    def next_operation(self, session: Session, turns: int) -> str:
        """The first write that it executes from a fork, as text. Empty where there is none in so many turns."""
        loop = _Loop(self._work(session), blind=False, stops_at_a_write=True)
        for _ in range(turns):
            if not loop.turn():
                break
        return loop.written

    def _work(self, session: Session) -> Work:
        return Work(session, self.context_tokens or USUAL_CONTEXT_TOKENS, self.harness.start)


def with_each_goal_alone(state: Any) -> Iterator[tuple[int, object]]:
    """A checkpoint's state, changed in nothing but its intention."""
    goals = state["known"]["goals"]
    for number in (goal["number"] for goal in goals if not goal["dropped"]):
        others = [{**goal, "dropped": goal["number"] != number} for goal in goals]
        yield number, {**state, "known": {**state["known"], "goals": others}}


class _Loop:
    def __init__(self, work: Work, blind: bool, stops_at_a_write: bool = False) -> None:
        self._work = work
        self._session = work.session
        self._modules = list(work.modules.values())
        self._blind = blind
        self._stops_at_a_write = stops_at_a_write
        self._finished = False
        self.written = ""
        if self._session.restored is None:
            self._open()
        else:
            self._resume(self._session.restored)

    def turn(self) -> bool:
        """False once the work is over."""
        try:
            goes_on = self._act()
            if not self._finished:
                self._work.conclude()
                for module in self._modules:
                    module.end_turn()
                self._work.pass_on()
            return goes_on
        finally:
            if event := self._work.step.event():
                self._session.declare(event)
            self._work.step = Step()

    def _act(self) -> bool:
        dialogue, tools = self._work.dialogue, self._work.tools()
        reply = self._reply(tools)
        dialogue.conversation.add_reply(reply)
        if self._blind:
            self._carry_out(reply, tools)
            return False
        if reply.message.calls or reply.cut_short:
            dialogue.answer(reply, partial(self._execute, tools))
            return not self._finished
        objection = next(filter(None, (module.objection() for module in self._modules)), "")
        if objection:
            dialogue.tell(objection)
        return bool(objection)

    def _reply(self, tools: Sequence[Tool]) -> Reply:
        reply = self._work.ask(() if self._blind else tools)
        for _ in range(_MOST_DRAFTS - 1):
            draft: list[Call] = []
            for written in reply.message.calls:
                with suppress(BrokenCall):
                    draft.append(self._work.read(written, tools))
            if not (draft and any(module.reconsider(draft) for module in self._modules)):
                break
            reply = self._work.ask(tools)
        return reply

    def _carry_out(self, reply: Reply, tools: Sequence[Tool]) -> None:
        plan = read_plan(reply.message)
        self._session.note(f"steps in the plan: {len(plan)}")
        for call in plan:
            self._execute(tools, call, 0)

    def _execute(self, tools: Sequence[Tool], written: ToolCall, characters: int) -> str:
        if self._finished:
            return "Not run: the work is over."
        try:
            call = self._work.read(written, tools)
        except BrokenCall as problem:
            self._session.refuse(str(problem))
            return f"Not run: {problem}"
        outcome = self._work.execute(call)
        if self._stops_at_a_write and outcome.ran and outcome.call.operation:
            self.written = call.line
        self._finished = outcome.finishes or bool(self.written)
        return shortened(outcome.text, max(characters, _LEAST_OF_A_RESULT))

    def _open(self) -> None:
        work = self._work
        sections: Sequence[Section] = ()
        for module in self._modules:
            sections = module.opening(sections)
        parts = [self._session.brief, *(section.text for section in sections)]
        if self._blind:
            parts.append(prompt("plan", tools="\n".join(map(_described, work.tools()))))
        guides = [module.guide for module in self._modules if module.guide]
        system = [prompt("system_plan" if self._blind else "system_tools")]
        system += [prompt("system_runtime"), *guides] if guides else []
        opening = [Message("system", "\n\n".join(system)), Message("user", AFTER_THE_BRIEF.join(parts))]
        window = reduce(lambda tokens, module: module.window(tokens), self._modules, work.context_tokens)
        # A long first message must not use up the window that is meant for the work.
        window += 2 * len(opening[1].text) // CHARACTERS_A_TOKEN
        work.dialogue = Dialogue(
            self._session, Conversation(opening, min(window, work.context_tokens)), prompt
        )
        for module in self._modules:
            module.begin()

    def _resume(self, state: Any) -> None:
        work = self._work
        work.known = TypeAdapter(Knowledge).validate_python(state["known"])
        for name, module in work.modules.items():
            module.restore(state["modules"][name])
        work.dialogue = Dialogue(self._session, Conversation.from_json(state["conversation"]), prompt)
        work.dialogue.tell(prompt("resumed"))

    def state(self) -> object:
        work = self._work
        return {
            "conversation": work.dialogue.conversation.to_json(),
            "known": asdict(work.known),
            "modules": {name: module.state() for name, module in work.modules.items()},
        }


def _described(tool: Tool) -> str:
    fields = {
        "name": tool.name,
        "description": tool.description,
        "effect": tool.effect,
        "schema": dict(tool.schema),
    }
    return json.dumps(fields)
