"""Suites whose task is one question, answered from documents through a few tools."""
