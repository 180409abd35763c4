"""Before the model next writes, has it say what any news means. Other modules decide what comes of that."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import Field

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.knowledge import Finding, Report
from aerbench.agents.runtimes.module import Module, Proceed
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import Record, compact, records_in

_WORDS_OF_PROSE = 4
_AT_ONCE = 25
_MOST_WAITING = 100


class _Findings(Form):
    name = "report_findings"
    description = prompt("appraisal/tool")
    findings: list[Report] = Field(max_length=2 * _AT_ONCE)


@dataclass
class _Kept:
    seen: dict[str, bool] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)
    reported: int = 0


class Appraisal(Module):
    """News is a record that holds prose, when a read first shows it. The model may also report unasked."""

    kept_kind, form, guide, needs = _Kept, _Findings, prompt("appraisal/guide"), ("intention",)
    kept: _Kept

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        outcome = proceed(call)
        if outcome.ran and outcome.ok and call.tool.effect == "reads":
            for record in filter(_holds_prose, records_in(outcome.text)):
                if (digest := _digest(record)) not in self.kept.seen:
                    self.kept.seen[digest] = True
                    self.kept.waiting.append(entry(compact(record), call.tool.name))
            del self.kept.waiting[:-_MOST_WAITING]
        return outcome

    def reconsider(self, draft: Sequence[Call]) -> bool:
        """Not sooner, so that the model has looked up whatever it needs to judge a source."""
        if all(call.tool.effect in ("reads", None) for call in draft):
            return False
        before = self.kept.reported
        while news := self.kept.waiting[:_AT_ONCE]:
            del self.kept.waiting[:_AT_ONCE]
            self.work.consult(self, prompt("appraisal/question", news=block("news", news, 10**6)))
        return self.kept.reported > before

    def answer(self, form: _Findings) -> str:
        known = self.work.known
        added = sum(each.effect in ("add_goal", "replace_goal") for each in form.findings)
        allowed = [goal.number for goal in known.active]
        for report in form.findings:
            # A later report may be about a goal that an earlier one in the same list adds.
            is_new = 0 < (report.goal or 0) - len(known.goals) <= added
            if report.is_on_a_goal and report.goal not in allowed and not is_new:
                raise BrokenCall(f"{report.effect} needs the number of an active goal: one of {allowed}.")
        fates = []
        for report in form.findings:
            finding = Finding(report, "memory" if report.effect == "fact" else "goal")
            self.work.learn(finding)
            fates.append("noted" if finding.fate == "open" else finding.fate)
        self.kept.reported += len(fates)
        return " ".join(f"Finding {n}: {fate}." for n, fate in enumerate(fates, 1)) or "Nothing was reported."


def _holds_prose(record: Record) -> bool:
    return any(isinstance(value, str) and len(value.split()) >= _WORDS_OF_PROSE for value in record.values())


def _digest(record: Record) -> str:
    """A row's place in a list changes as the list grows, and isn't news."""
    fields = sorted((name, str(value)) for name, value in record.items() if name != "position")
    return hashlib.sha256(compact(fields).encode(errors="replace")).hexdigest()[:12]
