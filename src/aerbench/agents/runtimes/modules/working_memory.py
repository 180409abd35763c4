"""Keeps in view the news that didn't rewrite a goal, however long ago it came."""

from dataclasses import dataclass, field

from pydantic import PositiveInt

from aerbench.agents.runtimes.blocks import block, entry, joined
from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.module import Module, Settings
from aerbench.agents.runtimes.prompts import prompt

_MOST_KEPT = 200


class _Settings(Settings):
    characters: PositiveInt = 4_000
    """Of each of the two lists."""


@dataclass
class _Kept:
    noted: list[str] = field(default_factory=list)
    policy: list[str] = field(default_factory=list)


class WorkingMemory(Module):
    settings_kind, kept_kind, guide, needs = _Settings, _Kept, prompt("working_memory/guide"), ("appraisal",)
    settings: _Settings
    kept: _Kept

    def learn(self, finding: Finding) -> None:
        if finding.fate != "open":
            return
        report = finding.report
        doubts = [
            word for word in (report.authority, report.certainty) if word not in ("confirmed", "decided")
        ]
        line = entry(report.text, f"from {report.source}" + ", unconfirmed" * bool(doubts))
        self.kept.noted = [each for each in self.kept.noted if each != line]
        lines = self.kept.policy if finding.layer == "policy" else self.kept.noted
        lines[:] = [*lines, line][-_MOST_KEPT:]
        self.work.step.count("memory_writes")

    def aside(self) -> str:
        kept, most = self.kept, self.settings.characters
        return self.work.recalled(
            joined(block("noted", kept.noted, most), block("policy", kept.policy, most))
        )
