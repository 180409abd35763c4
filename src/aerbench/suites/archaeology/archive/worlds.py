"""A design as a whole program."""

from aerbench.blueprint import Blueprint, Field, Rule
from aerbench.core import stored
from aerbench.core.invocation import MAX_FILE_BYTES
from aerbench.suites.archaeology.archive.design import (
    HEADER,
    MAX_MEMBER_BYTES,
    NAME_BYTES,
    SLOTS,
    Design,
)
from aerbench.suites.archaeology.circuit.model import NO_CIRCUITS, STEPS, Circuitry, Site
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import Domain, Mutation, World, with_circuitry

COMMAND = "unpack"
INPUTS = ("archive", "name", "content")
JOBS = ("scan", "index", "verify", "compact", "mirror", "trim", "lock", "rotate")
SITE = Site("tend", "job", JOBS, ("Wear", "Slack", "Churn", "Backlog", "Drift", "Credit"))
"""The gauges are the statistics of an archive's upkeep."""
LIMITS = {
    "slots": SLOTS,
    "longest_name": NAME_BYTES - 1,
    "largest": MAX_MEMBER_BYTES,
    "jobs": JOBS,
    "most_jobs": STEPS,
}
"""For the templates."""


def world_of(
    design: Design, circuitry: Circuitry = NO_CIRCUITS, mutations: tuple[Mutation, ...] = ()
) -> World:
    rules = [Rule("locate", COMMAND, "", render("archive/locate.j2", design=design))]
    for method in design.methods:
        decoder = render(f"archive/codecs/{method.codec.kind}.j2", codec=method.codec)
        rules.append(Rule(method.name, COMMAND, f"method == {method.code}", decoder))
    checksum = design.directory_sum.definition(f":{len(design.blank)}") if design.directory_sum else ""
    functions = render(
        "archive/program.j2", design=design, circuitry=circuitry, checksum=checksum, header=HEADER, **LIMITS
    )
    fields = design.layout.fields
    inputs: dict[str, dict[str, Domain]] = {
        COMMAND: {"archive": MAX_FILE_BYTES, "name": NAME_BYTES - 1, "content": 0},
        **({SITE.command: {SITE.variable: JOBS}} if circuitry else {}),
    }
    names = tuple(name for each in inputs.values() for name in each)
    world = World(
        blueprint=Blueprint((*fields, Field("method", start=-1)), tuple(rules), functions, names),
        blank=design.blank,
        header=HEADER,
        ends={field.name: _ends(field, design) for field in fields if field.role != "checksum"},
        inputs=inputs,
        max_steps=STEPS if circuitry else SLOTS,
        mutations=mutations,
        details=stored.dump(design).decode(),
    )
    return with_circuitry(world, circuitry)


def design_of(world: World) -> Design:
    return stored.load(Design, world.details.encode(), name="the archive's design")


def _ends(field: Field, design: Design) -> tuple[int, int]:
    start = len(design.blank)
    measures = {
        "members": (0, SLOTS),
        "sizes": (0, MAX_MEMBER_BYTES),
        "lengths": (0, MAX_MEMBER_BYTES),
        "offsets": (start, start + (SLOTS - 1) * MAX_MEMBER_BYTES),
    }
    return measures.get(field.name, (0, 256**field.size - 1))
