"""Mutations of how state is stored: encodings, widths, byte orders, packed bits and places."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from aerbench.blueprint import Field
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.world import MOST_CODES, Mutation, is_flag

Slot = tuple[Field, ...]
"""The fields that share one stored integer."""

_PLAIN_CHANCE = 0.25
_PACKING_CHANCE = 0.7
_WIDENING_CHANCE = 0.35
_GAP_CHANCE = 0.25
_MAX_BIAS = 40
"""With it, the highest ceiling of a one-byte variable still fits its byte."""


def mutate_storage(
    fields: Sequence[Field], ranges: Mapping[str, range], stream: Stream, *, always_encode: bool
) -> tuple[list[Slot], list[Mutation]]:
    flags = [field for field in fields if is_flag(ranges[field.name])]
    packed = flags if 1 < len(flags) <= 8 and stream.chance(_PACKING_CHANCE) else []
    slots: list[Slot] = []
    mutations = []
    for field in fields:
        if field not in flags:
            stored = _sized(field, stream)
            if _shows_its_encoding(field, ranges[field.name]) and (
                always_encode or not stream.chance(_PLAIN_CHANCE)
            ):
                stored = _encoded(stored, stream)
            slots.append((stored,))
            if stored != field:
                mutations.append(Mutation("serialisation", field.name, _describe(stored)))
        elif not packed:
            slots.append((field,))
    if packed:
        bits = stream.sample(range(8), len(packed))
        slots.append(tuple(replace(flag, bits=(bit, bit)) for flag, bit in zip(packed, bits, strict=True)))
        mutations += [
            Mutation("serialisation", flag.name, f"packed in bits {flag.bits}") for flag in slots[-1]
        ]
    return slots, mutations


def _sized(field: Field, stream: Stream) -> Field:
    size = field.size * (2 if field.role != "random" and stream.chance(_WIDENING_CHANCE) else 1)
    return replace(field, size=size, order="big" if size > 1 and stream.chance(0.5) else "little")


def _shows_its_encoding(field: Field, values: range) -> bool:
    """A hidden code, a copy or a generator's state would be just as well explained with no encoding."""
    return bool(field.shown_as) or (field.role == "state" and len(values) > MOST_CODES)


def _encoded(field: Field, stream: Stream) -> Field:
    # A bias can't be observed in a variable that no screen shows.
    if field.signed or (field.shown_as and stream.chance(0.4)):
        bias = stream.between(3, _MAX_BIAS)
        return replace(field, decode=f"raw - {bias}", encode=f"value + {bias}")
    mask = int.from_bytes(bytes([stream.between(1, 254)]) * field.size)
    return replace(field, decode=f"raw ^ {mask:#x}", encode=f"value ^ {mask:#x}")


def _describe(field: Field) -> str:
    return f"{field.size} bytes, {field.order}-endian, read as {field.decode or 'raw'}"


def permute(slots: Sequence[Slot], stream: Stream) -> tuple[list[Slot], list[Mutation]]:
    shuffled = stream.shuffled(slots)
    return shuffled, [
        Mutation("permutation", new[0].name, f"takes the turn of {old[0].name}")
        for old, new in zip(slots, shuffled, strict=True)
        if old != new
    ]


def lay_out(slots: Sequence[Slot], start: int, gaps: Stream | None = None) -> tuple[list[Field], int]:
    """Places the slots one after another, with drawn gaps if `gaps` is given. Also returns where they end."""
    fields = []
    offset = start + (gaps.between(1, 14) if gaps else 0)
    for slot in slots:
        fields += [replace(field, offset=offset) for field in slot]
        offset += (slot[0].stride or slot[0].size) * (slot[0].count or 1)
        offset += gaps.between(1, 3) if gaps and gaps.chance(_GAP_CHANCE) else 0
    return fields, offset + (gaps.between(1, 6) if gaps else 0)
