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
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import Mutation, World

COMMAND = "unpack"
INPUTS = ("archive", "name", "content")
LIMITS = {"slots": SLOTS, "longest_name": NAME_BYTES - 1, "largest": MAX_MEMBER_BYTES}
"""For the templates."""


def world_of(design: Design, mutations: tuple[Mutation, ...] = ()) -> World:
    rules = [Rule("locate", COMMAND, "", render("archive/locate.j2", design=design))]
    for method in design.methods:
        decoder = render(f"archive/codecs/{method.codec.kind}.j2", codec=method.codec)
        rules.append(Rule(method.name, COMMAND, f"method == {method.code}", decoder))
    checksum = design.directory_sum.definition(f":{len(design.blank)}") if design.directory_sum else ""
    functions = render("archive/program.j2", design=design, checksum=checksum, header=HEADER, **LIMITS)
    fields = design.layout.fields
    return World(
        blueprint=Blueprint((*fields, Field("method", start=-1)), tuple(rules), functions, INPUTS),
        blank=design.blank,
        header=HEADER,
        ends={field.name: _ends(field, design) for field in fields if field.role != "checksum"},
        inputs={COMMAND: {"archive": MAX_FILE_BYTES, "name": NAME_BYTES - 1, "content": 0}},
        max_steps=SLOTS,
        mutations=mutations,
        details=stored.dump(design).decode(),
    )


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
