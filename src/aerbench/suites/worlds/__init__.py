"""Stateful worlds for agents that act."""
