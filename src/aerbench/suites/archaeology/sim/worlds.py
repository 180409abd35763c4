"""The game as a whole program: as the manual has it, or as a secret changes it."""

from dataclasses import replace

from aerbench.blueprint import Blueprint
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.circuit.drawing import draw_circuitry, example_circuitry
from aerbench.suites.archaeology.circuit.model import Site
from aerbench.suites.archaeology.keyed.keyboard import MAX_WORDS, Keyboard
from aerbench.suites.archaeology.mutations.decoys import draw_decoys
from aerbench.suites.archaeology.mutations.rules import mutate_limits, mutate_rules, other_value
from aerbench.suites.archaeology.mutations.saves import HEADER, Save, base_save, mutated_save
from aerbench.suites.archaeology.sim.design import Design, base_design
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import FULL_LEVEL, Mutation, World, ends_of, with_circuitry

SIGNATURE = b"HRTH"
KEYBOARD = Keyboard("month", "plan", ("rest", "study", "farm", "tavern", "fence", "chapel", "paint", "court"))
_SITE = Site("month", "plan", KEYBOARD.words, ("Guild", "Temple", "Guard", "Market", "Academy", "Manor"))
"""The gauges are her standing in six quarters of the town."""


def base_world(settings: Settings) -> World:
    design = base_design(settings.level, settings.scale)
    circuitry = example_circuitry(_SITE, settings)
    save = base_save(SIGNATURE, design.fields + circuitry.stored, full=settings.level >= FULL_LEVEL)
    return with_circuitry(assemble(design, save, ()), circuitry)


def mutated_world(settings: Settings, stream: Stream) -> World:
    full = settings.level >= FULL_LEVEL
    design, mutations = _mutated_design(base_design(settings.level, settings.scale), stream, operators=full)
    if full:
        design, added = with_decoys(design, stream)
        mutations += added
    circuitry = draw_circuitry(_SITE, settings, stream)
    fields, ranges = design.fields + circuitry.stored, design.ranges | circuitry.ranges
    save, changes = mutated_save(SIGNATURE, fields, ranges, stream, full=full)
    return with_circuitry(assemble(design, save, (*mutations, *changes)), circuitry)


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


def with_decoys(design: Design, stream: Stream, most: int | None = None) -> tuple[Design, list[Mutation]]:
    ranges = design.ranges
    sources = [field for field in design.fields if field.size == 1 and len(ranges[field.name]) > 150]
    decoys = draw_decoys(sources, ranges, "month", stream)[:most]
    return replace(
        design,
        fields=(*design.fields, *(decoy.field for decoy in decoys)),
        rules=(*design.rules, *(decoy.rule for decoy in decoys)),
        fixed_ranges={**design.fixed_ranges, **{decoy.field.name: decoy.values for decoy in decoys}},
    ), [Mutation("decoy", decoy.field.name, decoy.rule.do) for decoy in decoys]


def assemble(design: Design, save: Save, mutations: tuple[Mutation, ...]) -> World:
    functions = render(
        "sim/program.j2",
        title="Hearthward",
        keyboard=KEYBOARD,
        save=save,
        display=(),
        endings=design.endings,
        girls=design.girls,
        max_words=MAX_WORDS,
    )
    return World(
        blueprint=Blueprint(save.fields, design.rules, functions, inputs=("plan",)),
        blank=save.blank,
        header=HEADER,
        ends=ends_of(design.ranges),
        inputs={"month": {"plan": KEYBOARD.words}, "graduate": {}},
        max_steps=MAX_WORDS,
        mutations=mutations,
    )
