"""Suites that are made from a family: `versions`, `clone` and `mini-001`."""
