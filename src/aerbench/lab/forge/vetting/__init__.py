"""What a test must be to count: steady, strong, fair and unlike the others. Each check names the tests that fail it."""

from collections.abc import Iterator

from aerbench.suites.programs.cases import Test

Flagged = Iterator[tuple[str, Test]]
"""Each with its criterion."""
