"""Holds the goals against distraction, and lets credible evidence through. How much it takes follows the world."""

from dataclasses import asdict, dataclass, field

from pydantic import Field, PositiveInt

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.knowledge import Finding, Report
from aerbench.agents.runtimes.module import Module, Settings
from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.runtimes.prompts import prompt

_AUTHORITY = {"confirmed": 1.0, "unchecked": 0.65, "none": 0.0}
_CERTAINTY = {"decided": 1.0, "hearsay": 0.3}
_RESTLESS = 0.25
"""Credible changes a write, at which the basin is as shallow as it gets."""
_PRIOR_WRITES = 8
_MOST_KEPT = 100


class _Settings(Settings):
    deepest: float = Field(0.95, gt=0, le=1)
    """The weight of evidence that moves a goal in a still world."""
    shallowest: float = Field(0.5, gt=0, le=1)
    characters: PositiveInt = 4_000


@dataclass
class _Pace:
    writes: int = 0
    changes: int = 0


@dataclass
class _Kept:
    pace: _Pace = field(default_factory=_Pace)
    pressure: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each change that was set aside, the weight that each source has given it."""


class Attractor(Module):
    settings_kind, kept_kind, guide, needs = _Settings, _Kept, prompt("attractor/guide"), ("appraisal",)
    settings: _Settings
    kept: _Kept

    def begin(self) -> None:
        self.kept.pace = self.work.carried("pace", _Pace)

    @property
    def depth(self) -> float:
        pace, settings = self.kept.pace, self.settings
        restlessness = min(1, pace.changes / (max(0, pace.writes) + _PRIOR_WRITES) / _RESTLESS)
        return round(settings.deepest - (settings.deepest - settings.shallowest) * restlessness, 3)

    def conclude(self, operation: Operation) -> None:
        self.kept.pace.writes += 1

    def end_turn(self) -> None:
        self.work.step.attractor_depth = self.depth

    def learn(self, finding: Finding) -> None:
        report, pressure = finding.report, self.kept.pressure
        if finding.layer == "goal":
            # To say a thing twice adds nothing. A second source does.
            sources = pressure.pop(entry(report.text), {})
            source = report.source.casefold()
            sources[source] = max(sources.get(source, 0), weight_of(report))
            if sum(sources.values()) < self.depth:
                finding.fate = "set aside"
                self.kept.pressure = dict([*pressure.items(), (entry(report.text), sources)][-_MOST_KEPT:])
        self.kept.pace.changes += weight_of(report) == 1 and report.effect != "fact"

    def aside(self) -> str:
        lines = [
            entry(text, f"weight {sum(sources.values()):.2f} of the {self.depth:.2f} needed")
            for text, sources in self.kept.pressure.items()
        ]
        return block("set_aside", lines, self.settings.characters)

    def close(self) -> None:
        self.work.leave("pace", asdict(self.kept.pace))


def weight_of(report: Report) -> float:
    return _AUTHORITY[report.authority] * _CERTAINTY[report.certainty]
