"""The entries of `semantic_spec.yaml`, as people and models write them."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, model_validator

from aerbench.blueprint import Field, Rule
from aerbench.blueprint.model import Order, Role

_ORDERS = {"be": "big", "le": "little"}
_LONGEST_INTEGER = 100
"""In characters. Python reads hex of any length, and then refuses to print the number."""


def _integer(text: object) -> object:
    if not isinstance(text, str):
        return text
    if len(text) > _LONGEST_INTEGER:
        raise ValueError(f"{text[:40]!r} is too long for a number")
    try:
        decimal = re.fullmatch(r"\s*([+-]?\d+)(\.0*)?\s*", text)
        return int(decimal[1]) if decimal else int(text, 0)
    except ValueError:
        raise ValueError(f"{text[:40]!r} is not a whole number, such as 18 or 0x12") from None


def _order(text: object) -> object:
    word = re.sub(r"[-_ ]?endian$", "", str(text).strip().lower())
    return _ORDERS.get(word, word)


def _bits(bits: object) -> object:
    ends = bits if isinstance(bits, list) else [bits]
    return ends * 2 if len(ends) == 1 else ends


def _lines(text: object) -> object:
    return "\n".join(text) if isinstance(text, list) and all(isinstance(line, str) for line in text) else text


def _condition(text: object) -> object:
    # YAML's own spellings of a condition that always holds.
    return "True" if isinstance(text, str) and text.strip().lower() in ("true", "always") else text


Integer = Annotated[int, BeforeValidator(_integer)]
Code = Annotated[str, BeforeValidator(_lines)]
Word = BeforeValidator(lambda text: str(text).strip().lower())


class Claim(BaseModel):
    """`confidence` and `evidence` are read apart, so that a slip in one doesn't cost the entry."""

    name: str
    confidence: Any = None
    evidence: Any = None
    note: Any = None


class FieldEntry(Claim):
    offset: Integer | None = None
    size: Integer = 1
    order: Annotated[Order, BeforeValidator(_order)] = "little"
    signed: bool = False
    bits: Annotated[tuple[Integer, Integer], BeforeValidator(_bits)] | None = None
    count: Integer | None = None
    stride: Integer | None = None
    decode: str | None = None
    encode: str | None = None
    role: Annotated[Role, Word] = "state"
    shown_as: str | None = None
    start: Integer = 0

    @model_validator(mode="after")
    def _has_a_place(self) -> "FieldEntry":
        if self.offset is None and "start" not in self.model_fields_set:
            raise ValueError("it needs an `offset`, or a `start` if it is in no file")
        return self

    def value(self) -> Field:
        return Field(**self.model_dump(exclude={"confidence", "evidence", "note"}))


class RuleEntry(Claim):
    command: Annotated[str, Word]
    when: Annotated[str, BeforeValidator(_condition)] = "True"
    do: Code

    def value(self) -> Rule:
        return Rule(self.name, self.command, self.when, self.do)
