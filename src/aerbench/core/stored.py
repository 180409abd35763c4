"""Frozen values as JSON files that carry a format version."""

from collections.abc import Hashable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from aerbench.core.errors import InputError
from aerbench.core.files import read_plain
from aerbench.core.json_text import has_more_values

T = TypeVar("T")
FORMAT = 1
MAX_BYTES = 256 * 2**20
MAX_VALUES = 10_000_000
_CONFIG = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # pydantic takes a config for a container, and passes it down, but refuses one for a bare dataclass.
    return TypeAdapter(tuple[kind], config=_CONFIG)


def dump(value: object) -> bytes:
    """A dataclass as JSON, with bytes in hex."""
    (fields,) = _adapter(cast(Hashable, type(value))).dump_python((value,), mode="json")
    return to_json({"format": FORMAT, **fields}, indent=1) + b"\n"


def read(kind: type[T], path: Path) -> T:
    return load(kind, read_plain(path, MAX_BYTES), name=str(path))


def load(kind: type[T], data: bytes, *, name: str) -> T:
    if has_more_values(data, MAX_VALUES):
        raise InputError(f"{name} holds more than {MAX_VALUES:,} values. Make it again, smaller.")
    try:
        fields = from_json(data)
    except ValueError as error:
        raise InputError(f"{name} is damaged: {error}. Make it again.") from None
    version = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{name} has format {version}, and this aerbench reads {FORMAT}. Upgrade aerbench.")
    if version != FORMAT:
        raise InputError(f"{name} is damaged: it names no format version. Make it again.")
    try:
        value: T = _adapter(cast(Hashable, kind)).validate_python((fields,))[0]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][1:]))
        raise InputError(f"{name} is damaged at {place}: {first['msg']}. Make it again.") from None
    return value
