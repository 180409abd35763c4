"""Opens branches before a decision, compares them, and has the model decide again with the comparison in view."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.module import Module, Proceed, Settings
from aerbench.agents.runtimes.modules.expansion_router import MOST_BRANCHES, ExpansionRouter, Reach
from aerbench.agents.runtimes.prompts import prompt


class _Branch(BaseModel):
    action: str
    tools: list[str] = Field(max_length=10)
    gain: float = Field(ge=0, le=1)
    information: float = Field(ge=0, le=1)
    cost: float = Field(ge=0, le=1)
    risk: float = Field(ge=0, le=1)

    @property
    def worth(self) -> float:
        return self.gain + self.information - self.cost - self.risk


class _Branches(Form):
    name = "compare_branches"
    description = prompt("expansion/tool")
    branches: list[_Branch] = Field(min_length=1, max_length=2 * MOST_BRANCHES)


class _Settings(Settings):
    when: Literal["before_writes", "always"] = "before_writes"
    """Where there is no router."""


@dataclass
class _Kept:
    branches: list[str] = field(default_factory=list)
    """The best first. They stand until something is done."""
    draft: list[str] | None = None
    """The calls that an expansion held back in this turn."""


class Expansion(Module):
    settings_kind, kept_kind, form, guide = _Settings, _Kept, _Branches, prompt("expansion/guide")
    settings: _Settings
    kept: _Kept

    def reconsider(self, draft: Sequence[Call]) -> bool:
        work, router = self.work, self.work.find(ExpansionRouter)
        lines = [call.line for call in draft if call.tool.effect != "reads"]
        if self.kept.draft is not None:
            if router:
                router.review(changed=lines != self.kept.draft, branches=len(self.kept.branches))
            return False
        if (reach := self._reach(draft, router)) is None:
            return False
        before, self.kept.draft, self.kept.branches = self.session.meter.tokens or 0, lines, []
        question = prompt(
            "expansion/question",
            draft=block("draft", [entry(call.line) for call in draft], 3_000),
            scale=prompt(f"expansion/{reach.scale}"),
            mode=prompt(f"expansion/{reach.mode}"),
            count=reach.branches,
        )
        is_open = work.consult(self, question)
        spent = (self.session.meter.tokens or 0) - before
        work.step.expansion_mode, work.step.expansion_scale = reach.mode, reach.scale
        # The draft that is thrown away is part of the price.
        work.step.count("expansion_tokens", spent + work.dialogue.conversation.tokens * is_open)
        return is_open

    def _reach(self, draft: Sequence[Call], router: ExpansionRouter | None) -> Reach | None:
        if self.settings.when == "always" and not router:
            return Reach()
        if self.kept.branches:
            return None
        if router:
            return router.reach(draft)
        return Reach() if any(call.tool.effect != "reads" for call in draft) else None

    def answer(self, form: _Branches) -> str:
        offered = {tool.name for tool in self.work.tools()}
        possible = [branch for branch in form.branches if offered.issuperset(branch.tools)]
        ranked = sorted(possible, key=lambda branch: -branch.worth)[:MOST_BRANCHES]
        self.kept.branches = [entry(each.action, f"worth {each.worth:+.2f}") for each in ranked]
        self.work.step.count("candidate_count", len(form.branches))
        self.work.step.active_domain_size = len(ranked)
        return (
            f"The best is: {entry(ranked[0].action)}"
            if ranked
            else "No branch can be taken with these tools."
        )

    def aside(self) -> str:
        return block("branches", self.kept.branches, 10**6)

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        outcome = proceed(call)
        if outcome.ran and call.tool.effect != "reads":
            self.kept.branches = []
        return outcome

    def end_turn(self) -> None:
        self.kept.draft = None
        self.work.step.count("expansion_tokens", 0)
