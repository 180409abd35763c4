"""Where a stored task's two private files, each well formed, don't agree. Grading relies on them to."""

from collections.abc import Iterable, Iterator

from aerbench.suites.archaeology.generator import TESTS, WORLD
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.world import World


def misfits(world: World, tests: HiddenTests, marked: Iterable[str]) -> Iterator[str]:
    """For a world whose blueprint builds."""
    fields = {field.name: field for field in world.blueprint.fields}
    shortest = min(map(len, tests.probe_files))
    for name in tests.field_weights:
        if name not in fields:
            yield f"{TESTS} weighs the field {name[:64]!r}, which {WORLD} lacks"
        elif fields[name].role == "checksum" and fields[name].mask >> 8 * shortest:
            yield f"{WORLD} puts the checksum past the end of a file in {TESTS}"
    for number, case in enumerate(tests.cases):
        if not case.before.keys() <= set(case.args) or "\0" in "".join(case.args):
            yield f"{TESTS}: case {number} has a NUL in an argument, or a file that no argument names"
    for score in marked:
        if score not in tests.given:
            yield f"{TESTS} doesn't say what is given in {score}"
