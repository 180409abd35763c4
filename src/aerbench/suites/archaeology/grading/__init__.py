"""Scores a submission by running it."""
