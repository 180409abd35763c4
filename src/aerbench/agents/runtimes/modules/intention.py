"""Keeps the goals in writing, before the model at every step. Alone, it never changes them."""

from collections.abc import Sequence

from pydantic import Field, PositiveInt

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome, with_remark, writes
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.module import Module, Proceed, Settings
from aerbench.agents.runtimes.prompts import prompt
from aerbench.core.environment import Tool

GOAL = "_goal"


class _Goals(Form):
    name = "state_goals"
    description = prompt("intention/tool")
    goals: list[str] = Field(min_length=1, max_length=60)


class _Settings(Settings):
    characters: PositiveInt = 12_000


class Intention(Module):
    settings_kind, form, guide = _Settings, _Goals, prompt("intention/guide")
    settings: _Settings

    def begin(self) -> None:
        if not self.work.consult(self, prompt("intention/question")):
            self.work.known.add_goal(prompt("intention/whole_task"))

    def answer(self, form: _Goals) -> str:
        if self.work.known.goals:
            raise BrokenCall("the goals have been stated already.")
        for text in form.goals:
            self.work.known.add_goal(text)
        return "The goals are kept."

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return [with_remark(t, GOAL, {"type": "integer"}, required=True) if writes(t) else t for t in tools]

    def aside(self) -> str:
        known, most = self.work.known, self.settings.characters
        self.work.step.intent_state = [goal.number for goal in known.active]
        goals = [entry(f"{goal.number}. {goal.text}", "dropped" * goal.dropped) for goal in known.goals]
        amended = [entry(f"{goal.number}. {text}") for goal in known.active for text in goal.amendments]
        return f"{block('goals', goals, most)}\n{block('amendments', amended, most // 2)}".strip()

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        if call.operation and type(number := call.remarks.get(GOAL)) is int:
            call.operation.goal = number
        return proceed(call)
