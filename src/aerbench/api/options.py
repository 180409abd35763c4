"""Checks the options that several commands share."""

import os

from aerbench.core.errors import InputError
from aerbench.core.keys import fresh_secret


def chosen_secret(secret: str | None) -> str:
    if secret is not None and not secret.strip():
        raise InputError("the secret is empty. Give some text, or leave out --secret for a fresh one.")
    return secret or fresh_secret()


def worker_count(jobs: int | None, work: int) -> int:
    if jobs is not None and jobs < 1:
        raise InputError(f"{jobs} jobs can do no work. Give --jobs 1 or more.")
    return min(jobs or len(os.sched_getaffinity(0)), work)
