"""Limits on a submission and on a test. The brief states them."""

BUILD_SECONDS = 900
RUN_SECONDS = 5
TOTAL_SECONDS = 900
MAX_STOPS = 10
"""After so many runs have hit a limit the rest fail, so an endless program is graded quickly."""
MAX_CLAIMS = 100
MAX_COMMANDS = 100
MAX_TEST_BYTES = 256 * 2**10
"""Of a test's, or an experiment's, arguments, input and files."""
MAX_OUTPUT_BYTES = 256 * 2**10
