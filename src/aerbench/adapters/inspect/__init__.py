"""Inspect loads this by entry point. It holds a task for each suite, and `tasks` for a folder."""

from aerbench.adapters.inspect.tasks import register

register()
