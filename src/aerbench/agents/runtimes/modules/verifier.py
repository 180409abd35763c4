"""Takes a tool's "ok" for an observation, and reads the world to see whether the write did what was meant."""

from collections.abc import Sequence
from typing import Any

from aerbench.agents.runtimes.blocks import entry
from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome, with_remark, writes
from aerbench.agents.runtimes.module import Module, Proceed
from aerbench.agents.runtimes.modules.field import fact_key
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import (
    Record,
    compact,
    parameters_of,
    parsed,
    records_in,
    unwrapped,
    wrapped,
)
from aerbench.agents.runtimes.work import Work
from aerbench.core.environment import Tool

EXPECT = "_expect"
_SCHEMA = {"type": "array", "items": {"type": "object"}}


class Verifier(Module):
    """A write is shown by the reading tools that share the most arguments with it.

    Where the model makes that read itself in the same reply, it isn't made twice.
    """

    guide = prompt("verifier/guide")

    def __init__(self, work: Work, settings: Any) -> None:
        super().__init__(work, settings)
        self._written: Call | None = None
        self._read: dict[str, Outcome] = {}
        self._halted = False

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return [with_remark(t, EXPECT, _SCHEMA, required=True) if writes(t) else t for t in tools]

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        expected = call.remarks.get(EXPECT, [])
        if not (isinstance(expected, list) and all(isinstance(each, dict) and each for each in expected)):
            raise BrokenCall(f"`{EXPECT}` must be a list of objects, each with at least one field.")
        if self._halted and call.tool.effect not in ("reads", None):
            return call.declined(prompt("verifier/halted"))
        outcome = proceed(call)
        if outcome.ran and call.operation:
            self._written, self._read = call, {}
        elif outcome.ran and outcome.ok and self._written:
            self._read[call.line] = outcome
        return outcome

    def conclude(self, operation: Operation) -> None:
        written, self._written = self._written, None
        if written is None or not operation.reported_ok:
            return
        checks = self._checks(written)
        operation.checks, operation.verification = [check.line for check in checks], "unverified"
        # The last action is left for finishing.
        if not checks or self.session.meter.left("actions") <= len(checks):
            return
        outcomes = [self._read.get(check.line) or self.work.make(check) for check in checks]
        # A result that isn't JSON shows no records, which is no sign that there are none.
        if EXPECT in written.remarks and all(each.ok and parsed(each.text) is not None for each in outcomes):
            self._judge(operation, written.remarks[EXPECT], outcomes)

    def _checks(self, written: Call) -> list[Call]:
        given, found = unwrapped(written.tool, written.arguments), []
        for tool in (tool for tool in self.session.tools if tool.effect == "reads"):
            schema = parameters_of(tool)
            shared = {name: given[name] for name in schema.get("properties", ()) if name in given}
            if shared and shared.keys() >= set(schema.get("required", ())):
                found.append((len(shared), Call(tool, wrapped(tool, shared))))
        return [call for count, call in found if count == max(count for count, _ in found)]

    def _judge(self, operation: Operation, expected: Sequence[Record], outcomes: Sequence[Outcome]) -> None:
        seen = [(each.call.tool, record) for each in outcomes for record in records_in(each.text)]
        facts = [self.work.known.facts.get(fact_key(tool, record) or "") for tool, record in seen]
        lacking = [wanted for wanted in expected if not any(_fits(wanted, record) for _, record in seen)]
        if not (lacking if expected else seen):
            operation.verification = "verified"
            for fact, (_, record) in zip(facts, seen, strict=True):
                if fact and any(_fits(wanted, record) for wanted in expected):
                    fact.verified = True
            return
        is_as_before = all(fact and fact.changed_at < (operation.action or 0) for fact in facts)
        operation.verification = "no effect" if is_as_before else "differs"
        operation.difference = entry(
            f"no record fits {compact(lacking)}" if expected else "a record is still there"
        )
        found = prompt("verifier/no_effect" if is_as_before else "verifier/differs")
        self.work.tell(
            prompt("verifier/failed", name=operation.name, difference=operation.difference, found=found)
        )
        self._halted = True

    def end_turn(self) -> None:
        self._halted = False


def _fits(wanted: Record, record: Record) -> bool:
    return all(name in record and _plain(record[name]) == _plain(value) for name, value in wanted.items())


def _plain(value: Any) -> str:
    """A model may write 3 as "3" or 3.0, or leave off the end of a line."""
    is_whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer())
    return str(int(value) if is_whole else value).strip()
