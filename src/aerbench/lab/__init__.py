"""Runs episodes, and keeps their results."""
