"""A program and its tests with no state file: the state comes in on the command line, and is printed."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase, ascii_uppercase

from aerbench.blueprint import Blueprint, Field
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.hidden import ALL_LINES, Case, Check, HiddenTests
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import World

STATE = "state"
"""Stands where the file's name did."""
_OWN_LINES = tuple(ascii_uppercase + "-=[(")
"""How the program's own lines start, as against those of its variables."""
_LONGEST_WORD = 190
"""A longer argument is taken for a path."""


@dataclass(frozen=True)
class _Item:
    key: str
    field: Field
    index: int | None

    @property
    def code(self) -> str:
        return self.field.name + ("" if self.index is None else f"[{self.index}]")

    @property
    def mask(self) -> int:
        return replace(self.field, offset=self.field.offsets[self.index or 0], count=None).mask


def drawn_keys(world: World, stream: Stream) -> dict[str, str]:
    """Three letters for each variable, which say nothing of it."""
    keys: dict[str, None] = {}
    while len(keys) < len(world.ends):
        keys["".join(stream.choice(ascii_lowercase) for _ in range(3))] = None
    return dict(zip(world.ends, keys, strict=True))


class Spoken:
    def __init__(self, world: World, keys: Mapping[str, str] | None = None) -> None:
        """Without `keys` each variable goes by its name."""
        self._world = world
        named = sorted(((keys or {}).get(field.name, field.name), field) for field in world.variables)
        self._items = [
            _Item(key if index is None else f"{key}{index}", field, index)
            for key, field in named
            for index in (range(field.count) if field.count else [None])
        ]

    @property
    def blueprint(self) -> Blueprint:
        """The program keeps its file, in memory: only the calls that reach the disk and count arguments change."""
        own = self._world.blueprint
        functions = re.sub(r"\b(exists|read|write)\(", r"state_\1(", own.functions)
        added = render("presets/spoken.j2", items=self._items, state=STATE, blank=self._world.blank)
        return replace(own, functions=functions.replace("argc()", "first_setting()") + added)

    def tests(self, family: Family, filed: Examiner, tests: HiddenTests, spoken: Examiner) -> HiddenTests:
        """Each check of a variable's bits becomes one of its line. Those of the file's format are left out."""
        numbers: dict[int, int] = {}

        def translated(checks: Sequence[Check]) -> Iterator[Check]:
            for check in checks:
                case = tests.cases[check.case]
                subject = family.subject(case.args) or ""
                bits = check.bits.get(subject, 0)
                own = _OWN_LINES if check.topics == ALL_LINES else check.topics
                topics = (*own, *(f"{item.key}=" for item in self._items if item.mask & bits))
                if topics and (run := self._run(filed, case, subject)):
                    if check.case not in numbers:
                        numbers[check.case] = spoken.record(run)
                    yield Check(numbers[check.case], check.kind, topics=topics)

        behaviours = [
            replace(each, checks=checks, judged=False)
            for each in tests.behaviours
            if each.name != "checksum" and (checks := tuple(translated(each.checks)))
        ]
        return replace(tests, cases=tuple(spoken.cases), behaviours=tuple(behaviours), given={})

    def _run(self, filed: Examiner, case: Case, subject: str) -> Invocation | None:
        """None where what is tried is a file that is missing, damaged or foreign."""
        if case.status == 1 and len(case.before) <= 1:
            return None
        settings = []
        if file := case.before.get(subject):
            if filed.edited(file, {}) != file or len(file) != len(self._world.blank):
                return None
            state = filed.rig.loaded(file)
            for item in self._items:
                value = state[item.field.name] if item.index is None else state[item.field.name][item.index]
                settings += [f"{item.key}={int(value)}"] * (value != item.field.start)
        words = textwrap.wrap(" ".join(settings), _LONGEST_WORD, break_on_hyphens=False)
        args = (STATE if arg == subject else arg for arg in case.args)
        others = {name: data for name, data in case.before.items() if name != subject}
        return Invocation((*args, *(word.replace(" ", ",") for word in words)), others)
