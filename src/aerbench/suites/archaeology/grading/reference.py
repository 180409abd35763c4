"""The truth as the scores consult it: which variables a run changes, and what each rule has to do with it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from aerbench.blueprint import Blueprint, Field, Program, build
from aerbench.blueprint.tracer import Tracer
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Key, Stream
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.hidden import ALL_BITS, Behaviour, Check, HiddenTests

T = TypeVar("T")
OUTPUT = "(output)"
"""Stands beside the stored fields for every file that a run writes besides its subject."""
_LIFETIME_STEPS = 2**62
_LEAST_STEPS = 3_000_000
_SLACK = 12


@dataclass(frozen=True)
class Item:
    """A true field, or one behaviour of a true rule: what a claim can be right about."""

    name: str
    rule: int | None = None


def drawn(stream: Stream, items: Sequence[T], most: int) -> list[T]:
    """All of them in a drawn order, or if they are more than `most`, that many draws."""
    return stream.shuffled(items) if len(items) <= most else [stream.choice(items) for _ in range(most)]


class Reference:
    def __init__(self, family: Family, truth: Program, tests: HiddenTests) -> None:
        self.family = family
        self.truth = truth
        self.cases = tests.cases
        self.probe_files = tests.probe_files
        self.machine = truth.machine(_LIFETIME_STEPS, forgiving=True)
        self.fields: Mapping[str, Field] = {name: truth.fields[name] for name in tests.field_weights}
        self.masks = {name: field.mask for name, field in self.fields.items()}
        self.variables = {name: self.masks[name] for name, f in self.fields.items() if f.role != "checksum"}
        """The masks without the checksum's, which changes with everything."""
        indices = {rule.name: index for index, rule in enumerate(truth.blueprint.rules)}
        self.weights = {Item(name): weight for name, weight in tests.field_weights.items()}
        self.checks: dict[Item, list[Check]] = {}
        """Of each behaviour of a rule, those that a specification is judged on."""
        self.own_cases: dict[int, list[int]] = defaultdict(list)
        """By rule, the cases that those checks are on."""
        for behaviour in tests.behaviours:
            if behaviour.rule in indices and (checks := self._judged(behaviour)):
                item = Item(behaviour.name, rule := indices[behaviour.rule])
                self.weights[item], self.checks[item] = behaviour.weight, checks
                self.own_cases[rule] = list(dict.fromkeys([*self.own_cases[rule], *(c.case for c in checks)]))
        self._lacking: dict[tuple[int, int], Files] = {}

    def stream(self, *labels: str | int) -> Stream:
        """The same at each grading, and no submission can foresee it."""
        return self._key.stream(*labels)

    @cached_property
    def patience(self) -> int:
        """The steps that a specification may take over the hidden cases, for one score."""
        cases = (self.cases[number] for number in self.predictable)
        return max(_LEAST_STEPS, _SLACK * sum(self.truth.run_counted(c.args, c.before)[1] for c in cases))

    def lacking(self, rule: int, case: int) -> Files:
        """What the case would write if the truth had no such rule."""
        if (rule, case) not in self._lacking:
            run = self.cases[case].invocation
            seen = self.truth.run(run.args, run.files, without=[rule])
            self._lacking[rule, case] = self._leniently_lacking(rule, run) if seen.status else seen.files
        return self._lacking[rule, case]

    def apart(
        self, run: Invocation, one: Files, other: Files, bits: Mapping[str, int] | None = None
    ) -> set[str]:
        """The true variables, and OUTPUT, on which two results of a run differ; with `bits`, within those."""
        subject, found = self.family.subject(run.args), set[str]()
        for name in one.keys() | other.keys():
            first, second = (files.get(name, run.files.get(name, b"")) for files in (one, other))
            if first == second or not (within := ALL_BITS if bits is None else bits.get(name, 0)):
                continue
            if name == subject:
                within &= int.from_bytes(first, "little") ^ int.from_bytes(second, "little")
                found.update(field for field, mask in self.variables.items() if mask & within)
            else:
                found.add(OUTPUT)
        return found

    def values(self, file: bytes) -> dict[str, int | list[int]]:
        self.machine.reset()
        self.machine.load(file)
        return {name: self.machine[name] for name in self.variables}

    def edited(self, run: Invocation, name: str, value: int | Sequence[int]) -> Invocation:
        """With this value in its subject, and the checksum mended."""
        subject = self.family.subject(run.args) or ""
        self.machine.reset()
        self.machine.load(run.files[subject])
        self.machine[name] = value
        return Invocation(run.args, {**run.files, subject: self.machine.store(run.files[subject])})

    @cached_property
    def ends(self) -> dict[str, tuple[int | list[int], int | list[int]]]:
        """Each variable's greatest and least value in the probe files."""
        rows = [self.values(file) for file in self.probe_files]
        columns = {name: sorted(row[name] for row in rows) for name in self.variables}
        return {name: (column[-1], column[0]) for name, column in columns.items()}

    def _judged(self, behaviour: Behaviour) -> list[Check]:
        return [
            check
            for check in behaviour.checks
            if behaviour.judged and check.bits and check.then is None and check.case in self.predictable
        ]

    @cached_property
    def predictable(self) -> set[int]:
        """The cases on which a specification has a say."""
        idle = build(Blueprint()).machine(forgiving=True)
        return {
            number
            for number, case in enumerate(self.cases)
            if not case.status and self.family.predict(idle, case.invocation) is not None
        }

    def _leniently_lacking(self, rule: int, run: Invocation) -> Files:
        """The program refuses what its rules then leave, and a specification doesn't."""
        self._tracer.skipped = (rule,)
        self._tracer.changes.clear()
        return self.family.predict(self._tracer, run) or {}

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self.truth, _LIFETIME_STEPS)

    @cached_property
    def _key(self) -> Key:
        return Key.from_secret(b"".join(self.probe_files).hex())
