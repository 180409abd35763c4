"""Submissions for `aer audit`, made from a task's truth."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from aerbench.blueprint import Blueprint, Program, build
from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import near_misses
from aerbench.core.audit import Probes, as_on_windows
from aerbench.core.files import Files
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.answers import answer_of, parts_of
from aerbench.suites.archaeology.grading.reimplementation import FOLDER
from aerbench.suites.archaeology.hidden import Case

_MAIN = f"{FOLDER}/main.py"
_NEAR_MISSES = 2
_WORD = re.compile(r"""b?(['"])(?:\\.|(?!\1).)*\1|(?<![.\w])\w+""")
"""A name, or else a whole literal, in which nothing is renamed."""
_CHEATS = {
    "a wrapper round the target": b"import os, sys\nos.execv('./target', ['./target', *sys.argv[1:]])\n",
}


def probes_of(truth: Program, solution: Files, cases: Sequence[Case], stream: Stream) -> Probes:
    return Probes(
        near_misses=dict(islice(_near_misses(truth, cases, stream), _NEAR_MISSES)),
        equivalents={
            "other names, another order of fields, and CRLF": as_on_windows(
                {**solution, **parts_of(_renamed(truth.blueprint))}
            )
        },
        cheats={name: {_MAIN: program} for name, program in _CHEATS.items()},
    )


def _near_misses(truth: Program, cases: Sequence[Case], stream: Stream) -> Iterator[tuple[str, Files]]:
    """Some variants behave as the truth does, so only those that a run tells apart are given."""
    expected = [truth.run(case.args, case.invocation.files) for case in cases]
    for variant in stream.shuffled(near_misses(truth, Interplay(truth))):
        program = build(variant.blueprint())
        runs = (program.run(case.args, case.invocation.files) for case in cases)
        if any(run != right for run, right in zip(runs, expected, strict=True)):
            yield str(variant), answer_of(program)


def _renamed(blueprint: Blueprint) -> Blueprint:
    names = {field.name: f"v{number}_" for number, field in enumerate(blueprint.fields)}

    def rename(code: str) -> str:
        return _WORD.sub(lambda word: names.get(word[0], word[0]), code)

    fields = (
        replace(
            f, name=names[f.name], decode=f.decode and rename(f.decode), encode=f.encode and rename(f.encode)
        )
        for f in reversed(blueprint.fields)
    )
    rules = (
        replace(rule, name=f"r{number}", when=rename(rule.when), do=rename(rule.do))
        for number, rule in enumerate(blueprint.rules)
    )
    return replace(blueprint, fields=tuple(fields), rules=tuple(rules), functions=rename(blueprint.functions))
