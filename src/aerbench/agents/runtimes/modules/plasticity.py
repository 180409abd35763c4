"""Sends each lesson to the lowest layer that suffices: memory, then policy, then goal."""

from dataclasses import dataclass, field

from aerbench.agents.runtimes.blocks import entry
from aerbench.agents.runtimes.knowledge import Finding, Layer
from aerbench.agents.runtimes.module import Module

_LAYERS: tuple[Layer, ...] = ("memory", "policy", "goal")
_MOST_KEPT = 500


@dataclass
class _Kept:
    written: dict[str, int] = field(default_factory=dict)
    """The layer to which each lesson last went."""


class Plasticity(Module):
    """A fact needs only memory, and a way of working only policy. One that comes again didn't suffice there."""

    kept_kind, needs = _Kept, ("appraisal",)
    kept: _Kept

    def learn(self, finding: Finding) -> None:
        report, written = finding.report, self.kept.written
        if report.effect not in ("fact", "rule"):
            return
        is_sure = (report.authority, report.certainty) == ("confirmed", "decided")
        level = max(report.effect == "rule", written.pop(entry(report.text), -1) + 1) if is_sure else 0
        level = min(level, len(_LAYERS) - 1)
        finding.layer = _LAYERS[level]
        if is_sure:
            self.kept.written = dict([*written.items(), (entry(report.text), level)][-_MOST_KEPT:])
