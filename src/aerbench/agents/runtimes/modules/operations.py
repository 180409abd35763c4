"""Typed operations: code decides which of the model's writes are executed."""

from dataclasses import dataclass, field
from typing import Literal

from aerbench.agents.runtimes.blocks import entry
from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.module import Module, Proceed, Settings
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import compact, unwrapped

_RECORDS_DESCRIBED = 3


class _Settings(Settings):
    allow: tuple[Literal["reversible", "irreversible"], ...] = ("reversible", "irreversible")
    forbid: tuple[str, ...] = ()
    """Names of tools."""


@dataclass
class _Kept:
    described: list[str] = field(default_factory=list)
    """What the last turn that wrote, or tried to, proposed."""
    proposed: list[str] = field(default_factory=list)
    has_written: bool = False


class Operations(Module):
    """What can't be undone is described back to the model, and executed once it proposes the same again."""

    settings_kind, kept_kind, guide, needs = _Settings, _Kept, prompt("operations/guide"), ("intention",)
    settings: _Settings
    kept: _Kept

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        kept, operation = self.kept, call.operation
        if kept.proposed and call.tool.effect != "irreversible":
            return call.declined(prompt("operations/behind"))
        if operation is None:
            return proceed(call)
        kept.has_written = True
        if refusal := self._refusal(call, operation):
            operation.authorisation = "refused"
            return call.declined(refusal)
        if operation.effect == "irreversible":
            key = compact([call.tool.name, sorted(unwrapped(call.tool, call.arguments).items())])
            if kept.proposed or key not in kept.described:
                kept.proposed.append(key)
                operation.authorisation = "proposed"
                return call.declined(self._description(call))
            kept.described.remove(key)
        operation.authorisation = "authorised"
        return proceed(call)

    def _refusal(self, call: Call, operation: Operation) -> str:
        from jsonschema import Draft202012Validator
        from jsonschema.exceptions import best_match

        known = self.work.known
        if operation.effect not in self.settings.allow or call.tool.name in self.settings.forbid:
            return f"you may not use {call.tool.name}."
        if error := best_match(Draft202012Validator(call.tool.schema).iter_errors(call.arguments)):
            return f"the arguments don't fit the tool. {entry(error.message)}"
        if not (known.goal(operation.goal) or (operation.goal, operation.effect) == (0, "reversible")):
            return prompt("operations/no_goal", goals=[goal.number for goal in known.active])
        return ""

    def _description(self, call: Call) -> str:
        named = [compact({name: value})[1:-1] for name, value in unwrapped(call.tool, call.arguments).items()]
        facts = [fact for key, fact in self.work.known.facts.items() if any(each in key for each in named)]
        seen = [entry(compact(fact.fields), fact.source) for fact in facts[-_RECORDS_DESCRIBED:]]
        return "\n".join([prompt("operations/proposed"), *(f"Last seen: {line}" for line in seen)])

    def learn(self, finding: Finding) -> None:
        if finding.fate == "written to the goal":
            self.kept.described = []

    def end_turn(self) -> None:
        if self.kept.has_written:
            self.kept = _Kept(described=self.kept.proposed)
