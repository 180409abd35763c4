"""Checks the options that several commands share."""

import math

from aerbench.core.errors import InputError


def check_options(
    *, secret: str | None = None, jobs: int | None = None, max_cost: float | None = None
) -> None:
    if secret is not None and not secret.strip():
        raise InputError("the secret is empty. Give some text, or leave out --secret for a fresh one.")
    if jobs is not None and jobs < 1:
        raise InputError(f"{jobs} jobs can do no work. Give --jobs 1 or more.")
    if max_cost is not None and not 0 <= max_cost < math.inf:
        raise InputError(f"a run can't cost {max_cost} dollars. Give --max-run-cost a number from 0 up.")
