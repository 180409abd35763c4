"""What a runtime module of your own needs. docs/runtimes.md has an example."""

from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome
from aerbench.agents.runtimes.knowledge import Finding
from aerbench.agents.runtimes.module import Module, Proceed, Section, Settings
from aerbench.agents.runtimes.operation import Operation

__all__ = [
    "BrokenCall",
    "Call",
    "Finding",
    "Module",
    "Operation",
    "Outcome",
    "Proceed",
    "Section",
    "Settings",
]
