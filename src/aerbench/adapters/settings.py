"""A stream from the flat settings that a framework takes on its command line."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from aerbench.adapters.stream import SharedStream
from aerbench.core.budget import BudgetChange, BudgetName
from aerbench.core.conditions import CONDITION_NAMES, Conditions
from aerbench.core.errors import InputError
from aerbench.core.suite_options import SUITE_OPTIONS


class _Settings(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    level: int | dict[int, int] | None = None
    scale: int = 1
    secret: str | None = None
    out: Path | None = None
    ahead: int = 16
    jobs: int | None = None
    transform: str | list[str] = []
    budget: BudgetName | None = None
    max_seconds: float | None = None
    max_tokens: int | None = None
    max_cpu: float | None = None
    max_actions: int | None = None


def stream_of(source: str | Path, settings: Mapping[str, Any], taken: Sequence[str] = ()) -> SharedStream:
    """The names are the flags of `aer run`. `taken` are those that the caller reads itself."""
    given = {name.replace("-", "_"): value for name, value in settings.items() if value is not None}
    known = [*_Settings.model_fields, *CONDITION_NAMES, *SUITE_OPTIONS]
    for name in given.keys() - set(known):
        raise InputError(f"unknown setting {name!r}. Choose from {', '.join([*taken, *known])}.")
    conditions = {name: given.pop(name) for name in CONDITION_NAMES if name in given}
    # Inspect reads a value with commas as a list.
    options = {
        name: ",".join(map(str, value)) if isinstance(value := given.pop(name), list) else value
        for name in SUITE_OPTIONS
        if name in given
    }
    try:
        own = _Settings(**given)
        met = TypeAdapter(Conditions).validate_python(conditions)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"the setting {first['loc'][0]} can't be {first['input']!r}: {first['msg']}."
        ) from None
    limits = BudgetChange(
        seconds=own.max_seconds, tokens=own.max_tokens, cpu_seconds=own.max_cpu, actions=own.max_actions
    )
    return SharedStream(
        source,
        level=own.level,
        scale=own.scale,
        secret=own.secret,
        out=own.out,
        ahead=own.ahead,
        jobs=own.jobs,
        transform=own.transform,
        conditions=met,
        budget=limits.over(own.budget),
        **options,
    )
