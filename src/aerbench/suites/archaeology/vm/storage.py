"""The state file: as the manual has it, or as a secret lays it out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from aerbench.blueprint import Field
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.mutations.checksums import PLAIN_SUM, Checksum, draw_checksum
from aerbench.suites.archaeology.mutations.layout import Slot, lay_out, permute
from aerbench.suites.archaeology.vm.design import Variable
from aerbench.suites.archaeology.world import Mutation

SIGNATURE = b"WREN"
HEADER = len(SIGNATURE) + 1
_FIRST_OFFSET = HEADER + 2
"""Leaves room for a checksum after the version."""
_SPREAD_CHANCE = 0.25
_SHARING_CHANCE = 0.6


@dataclass(frozen=True)
class Storage:
    fields: tuple[Field, ...]
    blank: bytes
    checksum: str = ""
    """The definition of `checksum_of`."""


def plain_field(variable: Variable) -> Field:
    field = Field(variable.name, count=variable.count, shown_as=variable.shown_as)
    return replace(field, size=2) if variable.width > 8 else replace(field, bits=(0, variable.width - 1))


def base_storage(fields: Sequence[Field], *, signed: bool) -> Storage:
    placed, end = lay_out([(field,) for field in fields], _FIRST_OFFSET)
    storage = Storage(tuple(placed), (SIGNATURE + b"\x01").ljust(end, b"\0"))
    return _signed(storage, PLAIN_SUM, Field("checksum", end)) if signed else storage


def mutated_storage(
    fields: Sequence[Field], stream: Stream, *, signed: bool
) -> tuple[Storage, list[Mutation]]:
    encoded = [_encoded(field, stream) for field in fields]
    slots: list[Slot] = [(field,) for field in encoded if not field.bits]
    slots += _packed(stream.shuffled(field for field in encoded if field.bits), stream)
    slots, mutations = permute(slots, stream)
    placed, end = lay_out(slots, _FIRST_OFFSET, gaps=stream)
    version = stream.between(2, 255)
    storage = Storage(tuple(placed), SIGNATURE + bytes([version]) + stream.take(end - HEADER))
    mutations += [Mutation("serialisation", "version", f"1 -> {version}")]
    mutations += [Mutation("serialisation", field.name, _describe(field)) for field in placed]
    mutations += [Mutation("relocation", field.name, f"at offset {field.offset}") for field in placed]
    if signed:
        checksum, offset = draw_checksum(stream), stream.choice([HEADER, end])
        place = Field("checksum", offset, order="big" if stream.chance(0.5) else "little")
        storage = _signed(storage, checksum, place)
        mutations.append(Mutation("serialisation", "checksum", f"{checksum.kind} at offset {offset}"))
    return storage, mutations


def _width(field: Field) -> int:
    return field.bits[1] - field.bits[0] + 1 if field.bits else 8 * field.size


def _encoded(field: Field, stream: Stream) -> Field:
    if field.size > 1:
        stride = field.size + 1 if field.count and stream.chance(_SPREAD_CHANCE) else None
        field = replace(field, order="big" if stream.chance(0.5) else "little", stride=stride)
    top = 2 ** _width(field) - 1
    # What no screen shows would be as well explained with the encoding moved into the opcodes.
    if not field.shown_as or top == 1:
        return field
    key = stream.between(1, top)
    if field.size > 1 and stream.chance(0.4):
        return replace(field, decode=f"(raw - {key}) & {top:#x}", encode=f"value + {key}")
    return replace(field, decode=f"raw ^ {key:#x}", encode=f"value ^ {key:#x}")


def _packed(fields: Sequence[Field], stream: Stream) -> Iterator[Slot]:
    """Gives each narrow field its bits, in a byte that it may share with the fields before it."""
    byte: list[Field] = []
    used = 0
    for field in fields:
        width = _width(field)
        if byte and (used + width > 8 or not stream.chance(_SHARING_CHANCE)):
            yield tuple(byte)
            byte, used = [], 0
        low = stream.between(used, min(used + 3, 8 - width))
        byte.append(replace(field, bits=(low, low + width - 1)))
        used = low + width
    yield tuple(byte)


def _signed(storage: Storage, checksum: Checksum, place: Field) -> Storage:
    leads = place.offset == HEADER
    return Storage(
        (*storage.fields, replace(place, size=2, role="checksum", encode="checksum_of(data)")),
        storage.blank if leads else storage.blank + bytes(2),
        checksum.definition(f"{_FIRST_OFFSET}:" if leads else ":-2"),
    )


def _describe(field: Field) -> str:
    place = (
        f"bits {field.bits}" if field.bits else f"{field.order}-endian, stride {field.stride or field.size}"
    )
    return f"{place}, read as {field.decode or 'raw'}"
