"""What a secret does to the format."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aerbench.blueprint import Field
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.archive.design import (
    HEADER,
    NAME_BYTES,
    SIGNATURE,
    SLOTS,
    Decoy,
    Design,
    Layout,
    Method,
    base_design,
    entry_fields,
    header_fields,
    laid_out,
)
from aerbench.suites.archaeology.mutations.checksums import draw_checksum
from aerbench.suites.archaeology.world import FULL_LEVEL, Mutation

_ALIGNMENTS = (6, 8, 10, 12, 16, 20, 24)
_MEASURES = ("members", "sizes", "lengths", "offsets")
"""A code or a checksum would be as well explained with no encoding, so only these get one."""
_DECOY_SOURCES = ("len(data)", "len(name)", "(data[0] if data else 0)", "(data[-1] if data else 0)")


def drawn_design(settings: Settings, hosted: Sequence[Field], stream: Stream) -> Design:
    base, full = base_design(settings), settings.level >= FULL_LEVEL
    decoys = tuple(_decoy(number, stream) for number in range(1, 2 * settings.scale * full + 1))
    columns = [*entry_fields(settings), *(Field(decoy.name, role="decoy") for decoy in decoys)]
    header, entry = (
        stream.shuffled([_stored(field, stream, encoded=settings.level > 0) for field in fields])
        for fields in ([*header_fields(settings), *hosted], columns)
    )
    alignment = stream.choice(_ALIGNMENTS) if settings.level else 1
    layout = laid_out(header, entry, alignment, stream)
    stored_code, *codes = stream.sample(range(1, 256), len(base.methods) + 1)
    return Design(
        layout=layout,
        blank=_blank(layout, stream),
        stored_code=stored_code,
        methods=tuple(
            Method(old.name, code, old.codec.draw(stream))
            for old, code in zip(base.methods, codes, strict=True)
        ),
        alignment=alignment,
        filler=stream.between(1, 255),
        directory_sum=draw_checksum(stream) if full else None,
        member_sum=draw_checksum(stream) if full else None,
        decoys=decoys,
    )


def _decoy(number: int, stream: Stream) -> Decoy:
    factor = 2 * stream.between(1, 15) + 1
    return Decoy(f"decoys_{number}", stream.choice(_DECOY_SOURCES), factor, stream.between(0, 255))


def _stored(field: Field, stream: Stream, *, encoded: bool) -> Field:
    if field.size > 1 and stream.chance(0.5):
        field = replace(field, order="big")
    if not (encoded and field.name in _MEASURES):
        return field
    if stream.chance(0.5):
        bias = stream.between(3, 240)
        return replace(field, decode=f"raw - {bias}", encode=f"value + {bias}")
    key = stream.between(1, 256**field.size - 1)
    return replace(field, decode=f"raw ^ {key:#x}", encode=f"value ^ {key:#x}")


def _blank(layout: Layout, stream: Stream) -> bytes:
    blank = bytearray(SIGNATURE + bytes([stream.between(2, 255)]) + stream.take(layout.end - HEADER))
    for at in range(layout.names, layout.names + SLOTS * layout.entry, layout.entry):
        blank[at : at + NAME_BYTES] = bytes(NAME_BYTES)
    return bytes(blank)


def mutations_of(design: Design) -> Iterator[Mutation]:
    layout = design.layout
    yield Mutation("serialisation", "version", f"1 -> {design.blank[HEADER - 1]}")
    yield Mutation("relocation", "names", f"at offset {layout.names}, in entries of {layout.entry} bytes")
    for field in layout.fields:
        yield Mutation("relocation", field.name, f"at offset {field.offset}")
        yield Mutation("serialisation", field.name, f"{field.order}-endian, read as {field.decode or 'raw'}")
    yield Mutation("constant", "stored", f"method {design.stored_code}")
    for method in design.methods:
        yield Mutation("constant", method.name, f"method {method.code}, {method.codec}")
    if design.alignment > 1:
        yield Mutation("constant", "alignment", f"{design.alignment}, filled with {design.filler}")
    for subject, checksum in (("checksum", design.directory_sum), ("sums", design.member_sum)):
        if checksum:
            yield Mutation("serialisation", subject, f"from {checksum.start}, {checksum.step}")
    for decoy in design.decoys:
        yield Mutation("decoy", decoy.name, f"{decoy.source} * {decoy.factor} + {decoy.constant}")
