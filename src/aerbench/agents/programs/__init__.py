"""Agents that run inside the sandbox, on the standard library alone."""
