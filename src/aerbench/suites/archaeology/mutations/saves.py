"""A save file: a signature, a version, the fields and a checksum. As a manual has it, or as a secret lays it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from aerbench.blueprint import Field
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.mutations.checksums import PLAIN_SUM, Checksum, draw_checksum
from aerbench.suites.archaeology.mutations.layout import lay_out, mutate_storage, permute
from aerbench.suites.archaeology.world import Mutation

HEADER = 5
"""Four letters and the version."""
_FIRST_OFFSET = 8
_CHECKSUM = Field("checksum", size=2, role="checksum", encode="checksum_of(data)")


@dataclass(frozen=True)
class Save:
    fields: tuple[Field, ...]
    """In the order that they were given, and then the checksum."""
    blank: bytes
    checksum: str = ""
    """The definition of `checksum_of`."""


def base_save(signature: bytes, fields: Sequence[Field], *, full: bool) -> Save:
    placed, end = lay_out([(field,) for field in fields], _FIRST_OFFSET)
    save = Save(tuple(placed), (signature + b"\x01").ljust(end + _CHECKSUM.size * full, b"\0"))
    return _signed(save, PLAIN_SUM, replace(_CHECKSUM, offset=end)) if full else save


def mutated_save(
    signature: bytes, fields: Sequence[Field], ranges: Mapping[str, range], stream: Stream, *, full: bool
) -> tuple[Save, list[Mutation]]:
    slots, mutations = mutate_storage(fields, ranges, stream, always_encode=not full)
    slots, swaps = permute(slots, stream)
    laid, end = lay_out(slots, _FIRST_OFFSET, gaps=stream)
    version = stream.between(2, 255)
    mutations += [*swaps, Mutation("serialisation", "version", f"1 -> {version}")]
    mutations += [Mutation("relocation", field.name, f"at offset {field.offset}") for field in laid]
    placed = {field.name: field for field in laid}
    ordered, header = tuple(placed[field.name] for field in fields), signature + bytes([version])
    if not full:
        return Save(ordered, header + stream.take(end - HEADER)), mutations
    checksum, offset = draw_checksum(stream), stream.choice([end, _FIRST_OFFSET - _CHECKSUM.size])
    place = replace(_CHECKSUM, offset=offset, order="big" if stream.chance(0.5) else "little")
    blank = header + stream.take(max(end, offset + place.size) - HEADER)
    mutations.append(Mutation("serialisation", "checksum", f"{checksum.kind} at offset {offset}"))
    return _signed(Save(ordered, blank), checksum, place), mutations


def _signed(save: Save, checksum: Checksum, place: Field) -> Save:
    covered = f"{_FIRST_OFFSET}:" if place.offsets[0] < _FIRST_OFFSET else f":-{place.size}"
    return Save((*save.fields, place), save.blank, checksum.definition(covered))
