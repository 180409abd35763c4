"""From a draft to the two halves of a task."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from aerbench.core import stored
from aerbench.core.files import into
from aerbench.core.task import Task
from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.repository import licence_of
from aerbench.lab.forge.vetting.grouping import grouped
from aerbench.lab.forge.work import Work
from aerbench.suites.programs.adversaries import adversaries, as_controls
from aerbench.suites.programs.cases import HiddenTests, Test
from aerbench.suites.programs.halves import GOLD, REACH, RECIPE, TESTS, Reach, Stage, card_for, public_half


def task_of(work: Work) -> Task:
    draft, bench = work.draft, work.bench
    licence = work.choices.licence or licence_of(draft.source) or ""
    program = replace(bench.program, licence=licence, equivalents=draft.equivalents)
    cases = grouped(draft.tests or (), bench)
    public = public_half(Stage(program, bench.build.installed), draft.docs or {}, is_mutated=False)
    private = {
        GOLD: bench.build.gold,
        TESTS: stored.dump(HiddenTests(cases)),
        RECIPE: stored.dump(bench.recipe),
        REACH: stored.dump(_reach([case.test for case in cases], bench)),
        **into("solution", bench.recipe.submission(draft.source)),
        **as_controls(adversaries(program, bench.gold, cases)),
    }
    return Task(card_for(program.name, public, private), public, private)


def _reach(tests: Sequence[Test], bench: Bench) -> Reach:
    blocks = bench.blocks
    ran = np.packbits(blocks.matrix(each.trace for each in bench.traced(tests)).T, axis=1, bitorder="little")
    by_block = [int.from_bytes(row.tobytes(), "little") for row in ran]
    lines: dict[str, dict[int, str]] = defaultdict(dict)
    for (path, line), rest in blocks.lines.items():
        meeting = 0
        while rest:
            meeting |= by_block[rest.bit_length() - 1]
            rest ^= 1 << rest.bit_length() - 1
        if meeting:
            lines[path][line] = f"{meeting:x}"
    return Reach(dict(lines))
