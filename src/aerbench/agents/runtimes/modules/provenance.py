"""Keeps where each piece of news came from and what became of it, through a whole series, for the model to look up."""

from dataclasses import asdict, dataclass, field

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.forms import Form
from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.module import Module
from aerbench.agents.runtimes.prompts import prompt
from aerbench.agents.runtimes.records import compact

_MOST_KEPT = 300
_CHARACTERS = 4_000


class _Query(Form):
    name = "trace_source"
    description = prompt("provenance/tool")
    words: str


@dataclass
class _Kept:
    episode: int = 0
    entries: list[str] = field(default_factory=list)


class Provenance(Module):
    kept_kind, form = _Kept, _Query
    kept: _Kept

    def begin(self) -> None:
        self.kept = self.work.carried("provenance", _Kept)
        self.kept.episode += 1

    def learn(self, finding: Finding) -> None:
        report = finding.report
        origin = f"from {report.source}, task {self.kept.episode}, by action {len(self.session.evidence)}"
        fate = f"kept in {finding.layer}" if finding.fate == "open" else finding.fate
        line = entry(report.text, f"{origin}; authority {report.authority}, {report.certainty}; {fate}")
        self.kept.entries = [*self.kept.entries, line][-_MOST_KEPT:]
        self.work.step.count("memory_writes")

    def answer(self, form: _Query) -> str:
        facts = self.work.known.facts.values()
        lines = [
            *(entry(compact(f.fields), f"version {f.version}, from {f.source}") for f in facts),
            *self.kept.entries,
        ]
        found = [
            line for line in lines if all(word in line.casefold() for word in form.words.casefold().split())
        ]
        return (
            self.work.recalled(block("sources", found, _CHARACTERS))
            or "Nothing that is kept has those words."
        )

    def close(self) -> None:
        self.work.leave("provenance", asdict(self.kept))
