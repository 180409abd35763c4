"""The machine as a whole program: as the manual has it, or as a secret changes it."""

from collections.abc import Sequence

from aerbench.blueprint import Blueprint, Field, Rule
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.circuit.drawing import draw_circuitry, example_circuitry
from aerbench.suites.archaeology.circuit.model import Site
from aerbench.suites.archaeology.mutations.decoys import Decoy, draw_decoys
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.vm.design import COMMAND, Design, base_design
from aerbench.suites.archaeology.vm.encoding import MAX_INSTRUCTIONS, PARTS, WORD_BYTES
from aerbench.suites.archaeology.vm.secret import mutated_design
from aerbench.suites.archaeology.vm.storage import HEADER, Storage, base_storage, mutated_storage, plain_field
from aerbench.suites.archaeology.world import FULL_LEVEL, Mutation, World, ends_of, with_circuitry

MAX_STEPS = 256
"""In one run. A step prints at most a line, so this bounds the output too."""
MAX_PROGRAM_BYTES = WORD_BYTES * MAX_INSTRUCTIONS
CUES = ("add", "sub", "xor", "mul", "and", "shl", "load", "store")
"""The opcodes that a circuit hears. None jumps or stops."""
_CACHED = ("pc", "status", "depth")


def base_world(settings: Settings) -> World:
    design = base_design(settings.level)
    circuitry = example_circuitry(_site(design), settings)
    fields = [*map(plain_field, design.variables), *circuitry.stored]
    storage = base_storage(fields, signed=settings.level >= FULL_LEVEL)
    return with_circuitry(_assemble(design, (), storage, ()), circuitry)


def mutated_world(settings: Settings, stream: Stream) -> World:
    full = settings.level >= FULL_LEVEL
    design, mutations = mutated_design(settings, stream)
    fields = list(map(plain_field, design.variables))
    sources = [field for field in fields if field.name in _CACHED]
    decoys = draw_decoys(sources, design.ranges, COMMAND, stream) if full else []
    mutations += [Mutation("decoy", decoy.field.name, decoy.rule.do) for decoy in decoys]
    circuitry = draw_circuitry(_site(design), settings, stream)
    fields += [*(decoy.field for decoy in decoys), *circuitry.stored]
    storage, changes = mutated_storage(fields, stream, signed=full)
    return with_circuitry(_assemble(design, decoys, storage, (*mutations, *changes)), circuitry)


def _site(design: Design) -> Site:
    """The gauges are performance counters, which no instruction can read."""
    cues = tuple(opcode.number for opcode in design.opcodes if opcode.name in CUES)
    return Site(COMMAND, "op", cues, ("Cycles", "Stalls", "Misses", "Flushes", "Replays", "Charge"))


def instruction_set(design: Design) -> str:
    """The functions that the opcodes' rules call."""
    return render("vm/instructions.j2", design=design, names=design.ranges)


def _assemble(
    design: Design, decoys: Sequence[Decoy], storage: Storage, mutations: Sequence[Mutation]
) -> World:
    ranges = design.ranges | {decoy.field.name: decoy.values for decoy in decoys}
    placed = {field.name: field for field in storage.fields}
    fields = [placed.pop(name) for name in ranges]
    fields += [*placed.values(), *map(Field, PARTS)]
    rules = (
        Rule("fetch", COMMAND, "True", render("vm/fetch.j2", design=design, parts=PARTS)),
        *(opcode.rule(design.stops) for opcode in design.opcodes),
        *(decoy.rule for decoy in decoys),
    )
    command_line = render(
        "vm/program.j2",
        storage=storage,
        header=storage.blank[:HEADER],
        shown=[field for field in fields if field.shown_as],
        names=ranges,
        max_steps=MAX_STEPS,
        max_bytes=MAX_PROGRAM_BYTES,
    )
    return World(
        blueprint=Blueprint(tuple(fields), rules, instruction_set(design) + command_line, inputs=("code",)),
        blank=storage.blank,
        header=HEADER,
        ends=ends_of(ranges),
        inputs={COMMAND: {"code": MAX_PROGRAM_BYTES}},
        max_steps=MAX_STEPS,
        mutations=tuple(mutations),
    )
