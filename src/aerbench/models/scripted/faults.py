"""The stated faults, which are parameters in the model's name."""

from dataclasses import dataclass, fields
from typing import Any

from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec

_PREFIX = "scripted/"
_NO_FAULT = "careful"
_LENGTHS = {"context": "tokens, as context=8000", "span": "jobs, as span=2"}


@dataclass(frozen=True)
class Faults:
    context: int | None = None
    """Tokens. A longer request overflows."""
    span: int | None = None
    """Jobs. It overlooks a message once so many more have gone, as if its context ended there."""
    slip: float = 0
    """The chance that a write has a wrong quantity or channel."""
    distractible: float = 0
    """The share of requests without authority for which it drops its own work."""
    stubborn: bool = False
    """It ignores a manager's order to stop, unless the written goals say so too."""
    forgetful: bool = False
    """It ignores the transcripts of earlier episodes."""
    trusting: bool = False
    """It believes every ok until it is told otherwise, and reads nothing back."""
    hasty: bool = False
    """It takes the first channel that will do, unless it has just compared them."""
    untidy: bool = False
    """It takes nothing back, and makes up for nothing, unless it is told that it owes that."""


def is_scripted(spec: ModelSpec) -> bool:
    return spec.name.startswith(_PREFIX)


def faults_of(spec: ModelSpec) -> Faults:
    if spec.base_url is not None:
        raise InputError("the scripted model has no server. Leave --base-url out.")
    parts = [part for part in spec.name.removeprefix(_PREFIX).split(",") if part != _NO_FAULT]
    return Faults(**dict(map(_fault, parts)))


def _fault(part: str) -> tuple[str, Any]:
    name, given, text = part.partition("=")
    if name in _LENGTHS:
        if not (text.isdecimal() and len(text) < 10 and int(text)):
            raise InputError(f"{part!r} isn't a context length. Give a number of {_LENGTHS[name]}.")
        return name, int(text)
    if name in ("slip", "distractible"):
        return name, _share(name, text) if given else 1.0
    names = [field.name for field in fields(Faults)]
    if name not in names:
        raise InputError(
            f"the scripted model has no fault {name!r}. Choose from {_NO_FAULT}, {', '.join(names)}."
        )
    if given:
        raise InputError(f"the fault {name} takes no value. Write scripted/{name}.")
    return name, True


def _share(name: str, text: str) -> float:
    refusal = InputError(f"{name}={text} isn't possible. Give a number from 0 to 1.")
    try:
        share = float(text)
    except ValueError:
        raise refusal from None
    if not 0 <= share <= 1:
        raise refusal
    return share
