"""The working field: typed state that outlasts the conversation, which can therefore be kept short."""

from dataclasses import dataclass, field
from itertools import islice

from pydantic import BaseModel, PositiveInt
from pydantic import Field as Bounded

from aerbench.agents.runtimes.blocks import block, entry, joined
from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.knowledge import Fact
from aerbench.agents.runtimes.module import Module, Proceed, Settings
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import Record, compact, identity_of, records_in
from aerbench.core.environment import Tool

_MOST_FACTS = 5_000
_CHANGES_SHOWN = 6


class _Stated(BaseModel):
    name: str
    value: str
    source: str


class _Update(Form):
    name = "update_field"
    description = prompt("field/tool")
    facts: list[_Stated] = Bounded([], max_length=50)
    constraints: list[str] | None = Bounded(None, max_length=50)
    questions: list[str] | None = Bounded(None, max_length=50)
    left: list[str] | None = Bounded(None, max_length=50)


class _Settings(Settings):
    window: PositiveInt = 48_000
    """Tokens of conversation, beside its first message."""
    characters: PositiveInt = 3_000
    """Of each list."""


@dataclass
class _Kept:
    stated: dict[str, Fact] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    lists: dict[str, list[str]] = field(default_factory=dict)
    objected: bool = False


def fact_key(tool: Tool, record: Record) -> str | None:
    """None where the tool gives no way to tell one record from another."""
    return f"{tool.name} {compact(identity)}" if (identity := identity_of(tool, record)) else None


class Field(Module):
    settings_kind, kept_kind, form, guide = _Settings, _Kept, _Update, prompt("field/guide")
    settings: _Settings
    kept: _Kept

    def window(self, tokens: int) -> int:
        return min(tokens, self.settings.window)

    def aside(self) -> str:
        facts, most = self.work.known.facts, self.settings.characters
        stated = [
            entry(f"{name}: {fact.fields['value']}", _origin(fact)) for name, fact in self.kept.stated.items()
        ]
        changed = [
            entry(_change(key, fact), _origin(fact)) for key in self.kept.changes if (fact := facts.get(key))
        ]
        lists = (block(name, list(map(entry, lines)), most) for name, lines in self.kept.lists.items())
        return joined(block("facts", stated, most), block("changed", changed, most), *lists)

    def answer(self, form: _Update) -> str:
        for each in form.facts:
            earlier = self.kept.stated.pop(each.name, None)
            version = earlier.version + (earlier.fields["value"] != each.value) if earlier else 1
            self.kept.stated[each.name] = Fact({"value": each.value}, each.source, self._now, version)
        _trim(self.kept.stated)
        self.kept.lists |= form.model_dump(exclude={"facts"}, exclude_none=True)
        return "The field is updated."

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        if call.tool.effect == "finishes" and (objection := self.objection()):
            return call.declined(objection)
        outcome = proceed(call)
        if outcome.ran and outcome.ok and call.tool.effect == "reads":
            for record in records_in(outcome.text):
                if key := fact_key(call.tool, record):
                    self._see(key, record, f"{call.tool.name}, action {self._now}")
            _trim(self.work.known.facts)
        return outcome

    def objection(self) -> str:
        if self.kept.objected or not self.kept.lists.get("left"):
            return ""
        self.kept.objected = True
        return prompt("field/unfinished")

    def _see(self, key: str, record: Record, source: str) -> None:
        facts = self.work.known.facts
        earlier = facts.get(key)
        if earlier is None:
            facts[key] = Fact(record, source, self._now)
        elif changed := [name for name in record if record[name] != earlier.fields.get(name)]:
            del facts[key]
            facts[key] = Fact(record, source, self._now, earlier.version + 1, changed)
            others = [each for each in self.kept.changes if each != key]
            self.kept.changes = [*others, key][-_CHANGES_SHOWN:]

    @property
    def _now(self) -> int:
        return len(self.session.evidence)


def _change(key: str, fact: Fact) -> str:
    """Without the tool's name, which its origin gives."""
    return f"{key.partition(' ')[2]} {compact({name: fact.fields[name] for name in fact.changed})}"


def _origin(fact: Fact) -> str:
    return f"version {fact.version}, from {fact.source}" + ", verified" * fact.verified


def _trim(facts: dict[str, Fact]) -> None:
    for key in list(islice(facts, max(0, len(facts) - _MOST_FACTS))):
        del facts[key]
