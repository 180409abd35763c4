"""The ladder of runtimes: one loop, and modules that each change what the model sees or may do."""

from aerbench.agents.runtimes.harness import RUNGS, Harness, read_harness, rung
from aerbench.agents.runtimes.loop import Runtime

__all__ = ["RUNGS", "Harness", "Runtime", "read_harness", "rung"]
