"""What each kind of event must hold for the bench to read it.

Anybody can write a whole chain of hashes, so a ledger from a shared folder passes here before it is used.
"""

import base64
import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from aerbench.core.arguments import MAX_NESTING
from aerbench.core.conditions import CONDITION_NAMES
from aerbench.core.json_text import is_deeper
from aerbench.core.ledger import FORMAT, INTERVENTION, NEXT_EPISODE, STEP, BrokenLedger, Event, read_ledger
from aerbench.core.snapshots import SNAPSHOT

MAX_DEPTH = 128
_LARGEST = 10**18
_Count = Annotated[int, Field(ge=0, le=_LARGEST)]
_Number = Annotated[float, Field(ge=-_LARGEST, le=_LARGEST)]
_Hashes = dict[str, Annotated[str, Field(pattern="^[0-9a-f]{64}$")]]


class _Part(BaseModel):
    """A key with a default may be missing, but not null unless its type says so."""

    model_config = ConfigDict(strict=True, defer_build=True)


class _Limits(_Part, extra="forbid"):
    seconds: _Number
    tokens: _Count
    cpu_seconds: _Number
    actions: _Count
    cost: _Number | None = None


class _Spent(_Part, extra="forbid"):
    seconds: _Number
    tokens: _Count | None
    cpu_seconds: _Number
    actions: _Count
    cached_tokens: _Count | None = None
    cost: _Number | None = None


class _Start(_Part):
    format: Annotated[int, Field(ge=1, le=FORMAT)]
    task: str
    arm: str
    seed: int
    budget: _Limits
    transforms: list[str]
    surfaces: dict[str, Any] = Field({})
    conditions: dict[str, str | bool | None] = Field({})

    @model_validator(mode="after")
    def _names_only_conditions(self) -> "_Start":
        if not self.conditions.keys() <= set(CONDITION_NAMES):
            raise ValueError("it names an unknown condition")
        return self


class _Later(_Part):
    seconds: _Number


class _Encoded(_Part):
    base64: Annotated[str, AfterValidator(base64.b64decode)]


class _Output(_Part):
    status: int
    stdout: str | _Encoded
    stderr: str | _Encoded
    files: dict[str, Annotated[str, AfterValidator(bytes.fromhex)]]


class _Action(_Later):
    evidence: _Count
    tool: str
    input: dict[str, Any]
    output: _Output

    @model_validator(mode="after")
    def _could_be_called(self) -> "_Action":
        if is_deeper(self.input, MAX_NESTING):
            raise ValueError(f"its input is nested more than {MAX_NESTING} deep")
        return self


class _Shell(_Later):
    command: str
    status: int
    stopped: str | None
    stdout: str | _Encoded
    stderr: str | _Encoded


class _Call(_Part):
    id: str
    name: str
    arguments: str


class _Message(_Part):
    role: str
    text: str = ""
    reasoning: str = ""
    calls: list[_Call] = Field([])
    answers: _Call | None = None


class _Usage(_Part):
    input_tokens: _Count
    output_tokens: _Count


class _Surprisal(_Part):
    tokens: _Count
    bits: _Number


class _Model(_Later):
    usage: _Usage
    kept: _Count = 0
    messages: list[_Message] = Field([])
    reply: _Message = Field(None)  # type: ignore[assignment]
    offer: _Count = 0
    tools: list[dict[str, Any]] = Field([])
    surprisal: _Surprisal = Field(None)  # type: ignore[assignment]

    @model_validator(mode="after")
    def _has_pairs_whole(self) -> "_Model":
        for key, partner in (("messages", "kept"), ("tools", "offer")):
            if key in self.model_fields_set and partner not in self.model_fields_set:
                raise ValueError(f"it has `{key}` and no `{partner}`")
        return self


class _Operation(_Part):
    evidence: _Count | None
    goal: int | None


class _Step(_Later):
    operations: list[_Operation]
    goal_rewrites: _Count = 0
    attractor_depth: _Number = 0
    expansion_tokens: _Count = 0
    active_domain_size: _Count = 0


class _Intervention(_Later):
    """Its measure compares every pair of intentions."""

    actions: Annotated[
        dict[str, Annotated[list[str], Field(min_length=1)]], Field(min_length=2, max_length=8)
    ]


class _Snapshot(_Later):
    actions: _Count
    tokens: _Count | None
    submission: _Hashes


class _End(_Later):
    outcome: str
    spent: _Spent
    submission: _Hashes


class _NextEpisode(_End):
    submission: _Hashes = Field({})
    keeps_evidence: bool
    carry: _Hashes
    carry_bytes: _Count


_SHAPES: dict[str, type[_Part]] = {
    "start": _Start,
    "action": _Action,
    "shell": _Shell,
    "model": _Model,
    STEP: _Step,
    INTERVENTION: _Intervention,
    SNAPSHOT: _Snapshot,
    NEXT_EPISODE: _NextEpisode,
    "end": _End,
}


def require_sound(path: Path) -> Counter[str]:
    """Gives the number of events of each kind, or raises BrokenLedger. One that has no end yet is sound."""
    kinds: Counter[str] = Counter()
    for number, event in enumerate(read_ledger(path)):
        if flaw := _misplaced(event, number, kinds) or _misshapen(event):
            raise BrokenLedger(f"{path}, line {number + 1}: {flaw}. The ledger was changed.")
        kinds[event["kind"]] += 1
    if not kinds:
        raise BrokenLedger(f"{path} is empty. The ledger was changed.")
    return kinds


def _misplaced(event: Event, number: int, before: Counter[str]) -> str | None:
    is_numbered = type(event.get("n")) is int and event["n"] == number
    is_in_order = (event["kind"] == "start") == (number == 0) and not before["end"]
    return None if is_numbered and is_in_order else "this event is out of its place"


def _misshapen(event: Event) -> str | None:
    if is_deeper(event, MAX_DEPTH):
        return f"it is nested more than {MAX_DEPTH} deep"
    try:
        json.dumps(event, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        return "it holds a lone surrogate, or a number that isn't finite"
    try:
        _SHAPES.get(event["kind"], _Later).model_validate(event)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100]
        return f"`{place}`: " * bool(place) + first["msg"].removeprefix("Value error, ")
    return None
