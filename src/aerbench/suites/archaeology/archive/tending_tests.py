"""Hidden tests of the two commands that serve the circuit, apart from what the circuit does."""

from collections.abc import Iterator

from aerbench.suites.archaeology.archive.unpack_tests import exact
from aerbench.suites.archaeology.archive.workshop import PATH, Workshop, on
from aerbench.suites.archaeology.archive.worlds import JOBS
from aerbench.suites.archaeology.circuit.model import STEPS
from aerbench.suites.archaeology.hidden import ALL_LINES, Behaviour, Check


def tending_behaviours(shop: Workshop) -> Iterator[Behaviour]:
    examiner = shop.examiner
    if not examiner.world.circuitry:
        return
    files = [examiner.any_file(shop.stream), *examiner.extreme_files()]
    yield Behaviour("status", 2, tuple(exact(shop, on(file, "status"), "boundary") for file in files))
    sound = shop.crafted(shop.assorted())
    case = examiner.record(on(sound, "tend", *JOBS))
    refused = [on(sound, "tend", *jobs) for jobs in ([], ["polish"], JOBS[:1] * (STEPS + 1))]
    checks = (
        Check(case, "combination", {PATH: examiner.world.content_mask}, ALL_LINES, signed=True),
        *(exact(shop, run, "negative_control") for run in refused),
    )
    yield Behaviour("tending", 1, checks)
