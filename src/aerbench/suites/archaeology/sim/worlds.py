"""The game as a whole program: as the manual has it, or as a secret changes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aerbench.blueprint import Blueprint, Field
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.circuit.drawing import draw_circuitry, example_circuitry
from aerbench.suites.archaeology.circuit.model import Circuitry, Site
from aerbench.suites.archaeology.mutations.checksums import PLAIN_SUM, Checksum, draw_checksum
from aerbench.suites.archaeology.mutations.decoys import draw_decoys
from aerbench.suites.archaeology.mutations.layout import lay_out, mutate_storage, permute
from aerbench.suites.archaeology.mutations.rules import mutate_limits, mutate_rules, other_value
from aerbench.suites.archaeology.sim.design import Design, base_design
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import Mutation, World, ends_of, with_circuitry

MAX_MONTHS = 12
"""In one run, so that one action can't do the work of many."""
SIGNATURE = b"HRTH"
_FIRST_OFFSET = 8
_CHECKSUM_BYTES = 2
_CHECKSUM_LEVEL = 2


@dataclass(frozen=True)
class _Format:
    fields: Sequence[Field]
    blank: bytes
    checksum: Checksum | None
    checksum_field: Field


def base_world(settings: Settings) -> World:
    design = base_design(settings.level, settings.scale)
    circuitry = example_circuitry(_site(design), settings)
    design = _hosting(design, circuitry)
    fields, end = lay_out([(field,) for field in design.fields], _FIRST_OFFSET)
    checksum = PLAIN_SUM if settings.level >= _CHECKSUM_LEVEL else None
    blank = (SIGNATURE + b"\x01").ljust(end + (_CHECKSUM_BYTES if checksum else 0), b"\0")
    return with_circuitry(
        _assemble(design, _Format(fields, blank, checksum, _checksum_field(end)), ()), circuitry
    )


def mutated_world(settings: Settings, stream: Stream) -> World:
    full = settings.level >= _CHECKSUM_LEVEL
    design, mutations = _mutated_design(base_design(settings.level, settings.scale), stream, operators=full)
    if full:
        design, added = _with_decoys(design, stream)
        mutations += added
    circuitry = draw_circuitry(_site(design), settings, stream)
    design = _hosting(design, circuitry)
    file_format, changes = _mutated_format(design, stream, full=full)
    return with_circuitry(_assemble(design, file_format, (*mutations, *changes)), circuitry)


def _site(design: Design) -> Site:
    """The gauges are her standing in six quarters of the town."""
    return Site("month", "plan", design.plans, ("Guild", "Temple", "Guard", "Market", "Academy", "Manor"))


def _hosting(design: Design, circuitry: Circuitry) -> Design:
    ranges = {**design.fixed_ranges, **circuitry.ranges}
    return replace(design, fields=design.fields + circuitry.stored, fixed_ranges=ranges)


def _mutated_design(design: Design, stream: Stream, *, operators: bool) -> tuple[Design, list[Mutation]]:
    rules, mutations = mutate_limits(design.rules, stream)
    ranges = replace(design, rules=tuple(rules)).ranges
    rules, changes = mutate_rules(rules, ranges, stream, operators=operators)
    fields = []
    for field in design.fields:
        start = field.start and other_value(stream, field.start, 0.7 * field.start, 1.2 * field.start)
        fields.append(replace(field, start=start))
        if start:
            changes.append(Mutation("constant", field.name, f"starts at {field.start} -> {start}"))
    return replace(design, fields=tuple(fields), rules=tuple(rules)), mutations + changes


def _with_decoys(design: Design, stream: Stream) -> tuple[Design, list[Mutation]]:
    ranges = design.ranges
    sources = [field for field in design.fields if field.size == 1 and len(ranges[field.name]) > 150]
    decoys = draw_decoys(sources, ranges, "month", stream)
    return replace(
        design,
        fields=(*design.fields, *(decoy.field for decoy in decoys)),
        rules=(*design.rules, *(decoy.rule for decoy in decoys)),
        fixed_ranges={**design.fixed_ranges, **{decoy.field.name: decoy.values for decoy in decoys}},
    ), [Mutation("decoy", decoy.field.name, decoy.rule.do) for decoy in decoys]


def _mutated_format(design: Design, stream: Stream, *, full: bool) -> tuple[_Format, list[Mutation]]:
    slots, mutations = mutate_storage(design.fields, design.ranges, stream, always_encode=not full)
    slots, swaps = permute(slots, stream)
    fields, end = lay_out(slots, _FIRST_OFFSET, gaps=stream)
    version = stream.between(2, 255)
    mutations += [*swaps, Mutation("serialisation", "version", f"1 -> {version}")]
    mutations += [Mutation("relocation", field.name, f"at offset {field.offset}") for field in fields]
    checksum, place = None, _checksum_field(end)
    if full:
        checksum = draw_checksum(stream)
        offset = stream.choice([end, _FIRST_OFFSET - _CHECKSUM_BYTES])
        place = replace(place, offset=offset, order="big" if stream.chance(0.5) else "little")
        end += _CHECKSUM_BYTES if offset == end else 0
        mutations.append(Mutation("serialisation", "checksum", f"{checksum.kind} at offset {offset}"))
    header = SIGNATURE + bytes([version])
    return _Format(fields, header + stream.take(end - len(header)), checksum, place), mutations


def _checksum_field(offset: int) -> Field:
    return Field("checksum", offset, _CHECKSUM_BYTES, role="checksum", encode="checksum_of(data)")


def _assemble(design: Design, file_format: _Format, mutations: tuple[Mutation, ...]) -> World:
    placed = {field.name: field for field in file_format.fields}
    fields = [placed[field.name] for field in design.fields]
    checksum = ""
    if file_format.checksum:
        fields.append(file_format.checksum_field)
        leads = (file_format.checksum_field.offset or 0) < _FIRST_OFFSET
        checksum = file_format.checksum.definition(f"{_FIRST_OFFSET}:" if leads else f":-{_CHECKSUM_BYTES}")
    header = len(SIGNATURE) + 1
    functions = render(
        "sim/program.j2",
        checksum=checksum,
        blank=file_format.blank,
        header=file_format.blank[:header],
        shown=[field for field in fields if field.shown_as],
        plans=design.plans,
        endings=design.endings,
        girls=design.girls,
        max_months=MAX_MONTHS,
    )
    return World(
        blueprint=Blueprint(tuple(fields), design.rules, functions, inputs=("plan",)),
        blank=file_format.blank,
        header=header,
        ends=ends_of(design.ranges),
        inputs={"month": {"plan": design.plans}, "graduate": {}},
        max_steps=MAX_MONTHS,
        mutations=mutations,
    )
