"""What this machine offers."""

import os


def cores() -> int:
    """Those that this process may use, which in a container or under a scheduler are fewer than there are."""
    return len(os.sched_getaffinity(0))
