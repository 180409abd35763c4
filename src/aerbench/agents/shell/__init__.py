"""A model with a shell."""

from aerbench.agents.shell.agent import ShellAgent

__all__ = ["ShellAgent"]
