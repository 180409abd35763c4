"""Measures whether a suite is sound, on fresh tasks and on this machine."""
