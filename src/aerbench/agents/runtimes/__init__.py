"""The ladder of runtimes: one loop, and modules that each change what the model sees or may do."""

from aerbench.agents.runtimes.harness import HARNESSES, RUNGS, Harness, read_harness, shipped
from aerbench.agents.runtimes.loop import Runtime

__all__ = ["HARNESSES", "RUNGS", "Harness", "Runtime", "read_harness", "shipped"]
