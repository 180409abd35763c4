"""Draws a scenario, its briefs and its plan from a secret."""
