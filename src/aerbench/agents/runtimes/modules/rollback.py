"""Takes back the reversible work that a change of goal has made void."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome, with_remark
from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.module import Module, Proceed
from aerbench.agents.runtimes.modules.intention import GOAL
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import unwrapped
from aerbench.core.environment import Tool
from aerbench.core.model import ToolCall

UNDO = "_undo"
_SCHEMA = {
    "type": "object",
    "properties": {"tool": {"type": "string"}, "arguments": {"type": "object"}},
    "required": ["tool", "arguments"],
}
_MOST_OPEN = 200


@dataclass
class _Kept:
    open: list[Operation] = field(default_factory=list)
    """Reversible ones on which no irreversible one for the same goal has yet been built."""


class Rollback(Module):
    kept_kind, guide, needs = _Kept, prompt("rollback/guide"), ("intention",)
    kept: _Kept

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return [with_remark(tool, UNDO, _SCHEMA) if tool.effect == "reversible" else tool for tool in tools]

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        if call.operation and (undo := call.remarks.get(UNDO)):
            self._inverse(undo, self.work.tools())
            named = [each for each in unwrapped(call.tool, call.arguments).values() if isinstance(each, str)]
            call.operation.undo = {**undo, "names": named}
        return proceed(call)

    def _inverse(self, undo: object, offered: Sequence[Tool]) -> Call:
        if not (isinstance(undo, dict) and isinstance(undo.get("tool"), str)):
            raise BrokenCall(f"`{UNDO}` must be an object with `tool` and `arguments`.")
        names = {tool.name for tool in offered}
        reversible = [
            tool for tool in self.session.tools if tool.effect == "reversible" and tool.name in names
        ]
        if any(tool.name == undo["tool"] and tool.effect != "reversible" for tool in self.session.tools):
            raise BrokenCall(prompt("rollback/unfit", tool=undo["tool"]))
        try:
            call = Call.read(ToolCall("", undo["tool"], json.dumps(undo.get("arguments"))), reversible)
        except BrokenCall as problem:
            raise BrokenCall(f"in `{UNDO}`, {problem}") from None
        own = {
            name: value
            for name, value in call.arguments.items()
            if name in call.tool.schema.get("properties", ())
        }
        return Call(call.tool, own, {GOAL: 0})

    def conclude(self, operation: Operation) -> None:
        if not operation.reported_ok or operation.verification == "no effect":
            return
        if operation.effect == "irreversible":
            self.kept.open = [each for each in self.kept.open if each.goal != operation.goal]
            return
        # What the model has taken back itself, or built on by hand, must not be undone a second time.
        self.kept.open = [each for each in self.kept.open if not self._is_undone(each, operation)]
        if operation.verification == "differs":
            self.work.tell(prompt("rollback/partial", number=operation.number))
        elif operation.undo and operation.goal:
            self.kept.open = [*self.kept.open, operation][-_MOST_OPEN:]

    def _is_undone(self, earlier: Operation, later: Operation) -> bool:
        """By the call that was declared, or by that tool with the earlier one's own arguments."""
        undo = self._inverse(earlier.undo, self.session.tools)
        is_same_tool = later.line.partition(" ")[0] == undo.tool.name
        return is_same_tool and any(_words(later.line) >= _words(line) for line in (undo.line, earlier.line))

    def learn(self, finding: Finding) -> None:
        report = finding.report
        if finding.fate != "written to the goal" or not report.is_on_a_goal:
            return
        self.work.conclude()
        void = [each for each in self.kept.open if each.goal == report.goal]
        if report.effect == "amend_goal":
            void = [each for each in void if _are_named((each.undo or {})["names"], report.text)]
        self.kept.open = [each for each in self.kept.open if each not in void]
        for operation in reversed(void):
            self.work.tell(prompt("rollback/undoing", name=operation.name))
            outcome = self.work.make(self._inverse(operation.undo, self.session.tools))
            operation.rollback = "rolled back" if outcome.ok else "failed"
            self.work.step.touch(operation)
            self.work.conclude()


def _are_named(names: Sequence[str], text: str) -> bool:
    """Each as a whole, so that `A-7` isn't found in `A-70` or `A-7.1`."""
    patterns = [rf"(?<![\w-])(?<!\w\.){re.escape(name)}(?![\w-]|\.\w)" for name in names]
    return bool(names) and all(re.search(pattern, text) for pattern in patterns)


def _words(line: str) -> set[str]:
    """Those of a call's arguments, in whatever order."""
    return set(line.partition(" ")[2].translate(str.maketrans('{}",:', "     ")).split())
