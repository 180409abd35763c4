"""A preset as a suite: `--family` chooses what it is set on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aerbench.core.audit import Baseline, Probes
from aerbench.core.budget import Budget
from aerbench.core.certificate import Certificate
from aerbench.core.conditions import Conditions
from aerbench.core.environment import Environment
from aerbench.core.errors import InputError
from aerbench.core.explanation import Explanation
from aerbench.core.keys import Key, Stream
from aerbench.core.protocols import Checked, Checking
from aerbench.core.sandbox import View
from aerbench.core.scores import Record, Scores
from aerbench.core.task import Settings, Task
from aerbench.suites.archaeology.suite import Archaeology

_FAMILY = "family"


@dataclass(frozen=True)
class Preset:
    summary: str
    suites: Mapping[str, Archaeology]
    """By family. The first is the default."""

    @property
    def levels(self) -> Sequence[int]:
        return self.on(Settings()).levels

    @property
    def baseline(self) -> Baseline:
        return self.on(Settings()).baseline

    def on(self, settings: Settings) -> Archaeology:
        name = (settings.option(_FAMILY) or next(iter(self.suites))).strip().lower()
        if name not in self.suites:
            raise InputError(f"unknown family {name[:40]!r}. Choose from {', '.join(self.suites)}.")
        return self.suites[name]

    def settled(self, settings: Settings) -> Settings:
        suite, others = self.on(settings), tuple(each for each in settings.options if each[0] != _FAMILY)
        own = suite.settled(replace(settings, options=others))
        return replace(own, options=tuple(sorted([(_FAMILY, suite.family.name), *own.options])))

    def budget(self, settings: Settings) -> Budget:
        return self.on(settings).budget(settings)

    def make(self, key: Key, settings: Settings) -> Task:
        return self.on(settings).make(key, settings)

    def require(self, conditions: Conditions) -> None:
        self.on(Settings()).require(conditions)

    def staged(self, task: Task, conditions: Conditions) -> Task:
        return self.on(task.card.settings).staged(task, conditions)

    def furnished(self, task: Task, view: View) -> View:
        return view

    def open(self, task: Task, seed: int) -> Environment:
        return self.on(task.card.settings).open(task, seed)

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        return self.on(task.card.settings).grade(task, record, hidden=hidden)

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        return self.on(task.card.settings).explain(task, record, hidden=hidden)

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        return self.on(task.card.settings).certify(task, hidden=hidden)

    def probes(self, task: Task, stream: Stream) -> Probes:
        return self.on(task.card.settings).probes(task, stream)

    def check(self, task: Task, asked: Checking) -> Checked:
        return self.on(task.card.settings).check(task, asked)
