"""`versions`: two releases of one program, both runnable, the first documented."""

from dataclasses import dataclass
from functools import partial

from aerbench.blueprint import Blueprint, build
from aerbench.core.environment import Environment
from aerbench.core.invocation import TARGET
from aerbench.core.keys import Key
from aerbench.core.task import Card, Settings, Task
from aerbench.sandbox.compiler import compile_c
from aerbench.suites.archaeology.answers import answer_of
from aerbench.suites.archaeology.generator import MANUAL, MUTATIONS, Precursor, brief_of
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.presets.releases import Reviser
from aerbench.suites.archaeology.spec import SPEC, read_spec
from aerbench.suites.archaeology.suite import Archaeology
from aerbench.suites.archaeology.target import Target
from aerbench.suites.archaeology.templates import render

PREVIOUS = "previous"


@dataclass(frozen=True)
class Versions(Archaeology):
    def precursor(self, settings: Settings, tests: HiddenTests, key: Key) -> Precursor:
        first = super().precursor(settings, tests, key)
        program, relaid = first.program, None
        if not settings.base:
            reviser = Reviser(
                partial(self.family.mutated, settings), key.stream(MUTATIONS), key.stream("earlier")
            )
            earlier = reviser.earlier({each.rule for each in tests.behaviours})
            program, relaid = build(earlier.release), build(earlier.relaid)
        public = {
            MANUAL: render("presets/previous.md.j2", spec=answer_of(program)[SPEC].decode()).encode(),
            "VERSION-1.md": first.public[MANUAL],
            "source/main.py": program.to_python().encode(),
        }
        private = {PREVIOUS: compile_c(program.to_c())}
        return Precursor(program, public, private, relaid)

    def brief(self, card: Card, episode: int = 0) -> bytes:
        return brief_of(
            "TASK.md.j2",
            card,
            self.family,
            episode,
            more=render("presets/versions.md.j2", conditions=card.conditions),
        )

    def documented(self, task: Task) -> Blueprint:
        return read_spec(task.control("memoriser"), self.family.commands).program.blueprint

    def target(self, task: Task) -> Environment:
        return Target(task.secret_file(TARGET), **{PREVIOUS: task.secret_file(PREVIOUS)})
