"""Runs a written transform in the sandbox."""

import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from aerbench.core.presentation import Json, Written
from aerbench.core.sandbox import Limits, Sandbox

LIMITS = Limits(memory_bytes=2**30, processes=16, disk_bytes=64 * 2**20)
SECONDS = 10
Case = tuple[Json, str]
"""What is shown, and the seed."""


class Result(BaseModel):
    shown: Json = None
    changes: list[str] | None = None
    error: str | None = None


_RESULTS = TypeAdapter(list[Result])
_HOST = (files(__package__) / "host.py.txt").read_bytes()


def run(
    sandbox: Sandbox,
    transform: Written,
    cases: Sequence[Case],
    way: Literal["forward", "inverse"] = "forward",
) -> list[Result]:
    """A transform that fails as a whole gives the same error for each case."""
    given = {
        "host.py": _HOST,
        "transform.py": transform.code.encode(),
        "cases.json": json.dumps(cases).encode(),
    }
    ran = sandbox.run(["python3", "-I", "-S", "host.py", way], given, seconds=SECONDS)
    if ran.stopped or ran.status:
        cause = f"it was stopped at its {ran.stopped} limit" if ran.stopped else ran.last_words
        return [Result(error=cause or f"it exited with {ran.status}")] * len(cases)
    try:
        if len(results := _RESULTS.validate_json(ran.files.get("results.json", b""))) == len(cases):
            return results
    except ValidationError:
        pass
    return [Result(error="its results can't be read. CHANGES must be a list of names")] * len(cases)
