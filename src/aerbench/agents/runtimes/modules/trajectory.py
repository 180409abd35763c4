"""Keeps in view the latest operations and what came of each, which a summary may blur."""

from dataclasses import dataclass, field

from pydantic import PositiveInt

from aerbench.agents.runtimes.blocks import block, entry
from aerbench.agents.runtimes.module import Module, Settings
from aerbench.agents.runtimes.operation import Operation


class _Settings(Settings):
    operations: PositiveInt = 6


@dataclass
class _Kept:
    latest: list[str] = field(default_factory=list)
    done: dict[str, int] = field(default_factory=dict)


class Trajectory(Module):
    settings_kind, kept_kind = _Settings, _Kept
    settings: _Settings
    kept: _Kept

    def conclude(self, operation: Operation) -> None:
        kept, tool = self.kept, operation.line.partition(" ")[0]
        end = (operation.verification or "said ok") if operation.reported_ok else "failed"
        kept.latest = [*kept.latest, entry(operation.name, end)][-self.settings.operations :]
        if end not in ("failed", "no effect"):
            kept.done[tool] = kept.done.get(tool, 0) + 1
        self.work.step.count("memory_writes")

    def aside(self) -> str:
        totals = ", ".join(f"{count} of {tool}" for tool, count in self.kept.done.items())
        lines = [*self.kept.latest, *[f"So far: {totals}"] * bool(totals)]
        return self.work.recalled(block("trajectory", lines, 10**6))
