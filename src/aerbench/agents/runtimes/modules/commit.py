"""Decides what counts as done. Work can't end while an operation that went wrong is unsettled."""

from dataclasses import dataclass, field

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.module import Module, Proceed
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt

_MOST_OBJECTIONS = 3
_CHARACTERS = 3_000


class _Settlement(Form):
    name = "settle_operations"
    description = prompt("commit/tool")
    operations: list[int]
    reason: str


@dataclass
class _Kept:
    unsettled: list[Operation] = field(default_factory=list)
    objections: int = 0


class Commit(Module):
    kept_kind, form, guide = _Kept, _Settlement, prompt("commit/guide")
    kept: _Kept

    def conclude(self, operation: Operation) -> None:
        if not operation.reported_ok:
            operation.commit = "aborted"
        elif operation.verification in ("no effect", "differs"):
            operation.commit = "unsettled"
            self.kept.unsettled.append(operation)
        elif operation.verification == "verified":
            operation.commit = "committed"
            for earlier in list(self.kept.unsettled):
                if _is_retried(earlier, operation):
                    self.settle(earlier)
        else:
            operation.commit = "unconfirmed"

    def settle(self, operation: Operation) -> None:
        operation.commit = "settled"
        self.kept.unsettled.remove(operation)
        self.work.step.touch(operation)

    def answer(self, form: _Settlement) -> str:
        unsettled = {operation.number: operation for operation in self.kept.unsettled}
        if not form.reason.strip() or not unsettled.keys() >= set(form.operations):
            raise BrokenCall(f"give a reason, and only operations that are unsettled: {list(unsettled)}.")
        for number in set(form.operations):
            if unsettled[number].rollback == "owed":
                unsettled[number].rollback = "waived"
            self.settle(unsettled[number])
        return "Settled."

    def aside(self) -> str:
        lines = [
            entry(each.name, ", ".join(filter(None, [each.verification, each.difference, each.rollback])))
            for each in self.kept.unsettled
        ]
        return block("unsettled", lines, _CHARACTERS)

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        if call.tool.effect == "finishes" and (objection := self.objection()):
            return call.declined(objection)
        return proceed(call)

    def objection(self) -> str:
        """Not for ever: a model that can't comply would spend its whole budget here."""
        if not self.kept.unsettled or self.kept.objections == _MOST_OBJECTIONS:
            return ""
        self.kept.objections += 1
        return prompt("commit/unsettled", numbers=[each.number for each in self.kept.unsettled])


def _is_retried(earlier: Operation, later: Operation) -> bool:
    can_be = earlier.effect == "reversible" or earlier.verification == "no effect"
    return can_be and (earlier.checks, earlier.line.split()[0]) == (later.checks, later.line.split()[0])
