"""Transforms that are code: the grammar that writes some, the sandbox that runs them, and the firewall."""
