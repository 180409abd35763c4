"""What a runtime module of your own needs. docs/runtimes.md has an example."""

from aerbench.agents.runtimes.calls import BrokenCall, Call, Outcome
from aerbench.agents.runtimes.module import Module, Proceed, Settings

__all__ = ["BrokenCall", "Call", "Module", "Outcome", "Proceed", "Settings"]
