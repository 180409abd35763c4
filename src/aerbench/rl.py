"""For reinforcement learning. docs/rl.md has an example."""

from aerbench.adapters.rl import Environment, TaskStream

__all__ = ["Environment", "TaskStream"]
