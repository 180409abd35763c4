"""Ordinary use: each documented option, alone and with its values, on a few inputs that work."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.candidates.corpus import Corpus
from aerbench.lab.forge.candidates.material import NUMBERS, Material
from aerbench.suites.programs.cases import Command, Test

_BASES = 3
_WORDS = 300
_VALUES = 40
_NAMES = 150
_FIRST_INPUTS = 150
_SPARE = 3


def try_options(bench: Bench, material: Material, corpus: Corpus) -> None:
    openings = list(_openings(bench, material))
    results = corpus.offer(openings, spare=20 * _SPARE)
    working = [
        (traced.trace.bit_count(), test)
        for test, traced in zip(openings, results, strict=True)
        if traced.outcome and not traced.outcome.is_refusal and not traced.outcome.is_slight
    ]
    deepest = [test for _, test in sorted(working, key=lambda pair: -pair[0])]
    bases = [*(test for _, test in working[:1]), *deepest[: _BASES - 1]] or openings[:1]
    for option in bench.manual.options:
        corpus.offer([_with(base, option) for base in (*bases, Test((Command(),)))], spare=_SPARE)
        values = [*NUMBERS, *bench.manual.values_near(option)[:_VALUES], *material.names[:_NAMES]]
        tests = [_with(bases[n % len(bases)], option, value) for n, value in enumerate(values)]
        if option.startswith("--"):
            tests += [_with(bases[0], f"{option}={value}") for value in values]
        corpus.offer(tests, spare=_SPARE)


def _openings(bench: Bench, material: Material) -> Iterator[Test]:
    """The ways in which a program may take its subject: as input, as a file, as words or after a subcommand."""
    for text in material.inputs[:_FIRST_INPUTS]:
        yield Test((Command((), text),), origin="options")
    for name, data in chain((("input.txt", text) for text in material.usual), material.files[:_FIRST_INPUTS]):
        yield Test((Command((name,)),), {name: data}, "options")
    for args in (("word",), ("two", "words"), ("12",), ("12", "5"), ("key=value",)):
        yield Test((Command(args),), origin="options")
    for word in bench.manual.words[:_WORDS]:
        yield Test((Command((word,), material.usual[0]),), origin="options")
        yield Test((Command((word, "input.txt")),), {"input.txt": material.usual[0]}, "options")


def _with(base: Test, *args: str) -> Test:
    (command,) = base.commands
    return Test((replace(command, args=(*args, *command.args)),), base.files, "options")
