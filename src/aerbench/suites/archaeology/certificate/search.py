"""Looks for a run that tells a near miss from the truth, or for a proof that there is none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice, repeat

from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.proofs import Prover, Scope, Witness
from aerbench.blueprint.runtime import RUN_STEPS
from aerbench.blueprint.runtime_io import FAULT_STATUS
from aerbench.blueprint.variants import Variant
from aerbench.core.environment import Observation
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.hidden import Case

_FIRST_TRIES = 24
_LAST_TRIES = 600
_PATIENCE = 10
"""A near miss that takes this many times the truth's steps is taken never to end."""


@dataclass(frozen=True, eq=False)
class Trial:
    """A run of the truth."""

    case: Case
    steps: int

    @classmethod
    def of(cls, examiner: Examiner, invocation: Invocation) -> "Trial":
        seen, steps = examiner.program.run_counted(invocation.args, invocation.files)
        return cls(Case.of(invocation, seen), steps)

    def run(self, examiner: Examiner, variant: Variant, case: Case | None = None) -> Observation:
        case = case or self.case
        return examiner.program.run_variant(
            variant, case.args, case.before, min(_PATIENCE * self.steps, RUN_STEPS)
        )


@dataclass(frozen=True)
class Found:
    trial: Trial
    wrong: Case
    """What the near miss did."""
    rule: int | None
    """The rule at which the run was aimed."""


@dataclass(frozen=True)
class Equivalent:
    pass


@dataclass(frozen=True)
class Undecided:
    reason: str


class Search:
    def __init__(self, family: Family, examiner: Examiner, interplay: Interplay, stream: Stream) -> None:
        self._family = family
        self._examiner = examiner
        self._stream = stream
        world = examiner.world
        self._prover = Prover(examiner.program, interplay, Scope(world.inputs, world.max_steps, world.ends))
        self._pools: dict[int | None, tuple[list[Trial], Iterator[Invocation]]] = {}

    def settle(self, variant: Variant, leads: Iterable[Trial] = ()) -> Found | Equivalent | Undecided:
        """After any `leads`, the family's own experiments come first, as they keep other rules out of the way."""
        trials = self._trials(variant)
        first = chain(zip(leads, repeat(None)), islice(trials, _FIRST_TRIES))
        if found := self._first_apart(variant, first):
            return found
        verdict = self._prover.decide(variant)
        if verdict.equivalent:
            return Equivalent()
        aimed = variant.rules[0] if len(variant.rules) == 1 else None
        runs = filter(None, map(self._run_of, verdict.witnesses))
        found = self._first_apart(variant, ((Trial.of(self._examiner, run), aimed) for run in runs))
        return found or self._first_apart(variant, islice(trials, _LAST_TRIES)) or Undecided(verdict.doubt)

    def _first_apart(self, variant: Variant, trials: Iterator[tuple[Trial, int | None]]) -> Found | None:
        for trial, rule in trials:
            if trial.case.status != FAULT_STATUS and not self._family.has_many_answers(trial.case.args):
                wrong = Case.of(trial.case.invocation, trial.run(self._examiner, variant))
                if wrong != trial.case:
                    return Found(trial, wrong, rule)
        return None

    def _run_of(self, witness: Witness) -> Invocation | None:
        return self._family.invocation(self._examiner.file(witness.values), witness.steps)

    def _trials(self, variant: Variant) -> Iterator[tuple[Trial, int | None]]:
        aims: list[int | None] = [*variant.rules[:1]] if variant.order else [*variant.rules]
        aims += [None] * bool(variant.outside_rules or variant.order or not aims)
        for number in count():
            for aim in aims:
                trial = self._pooled(aim, number)
                yield trial, None if variant.order else aim
                if variant.fields and (scrambled := self._scrambled(trial.case, variant)):
                    yield Trial.of(self._examiner, scrambled), None

    def _pooled(self, aim: int | None, number: int) -> Trial:
        if aim not in self._pools:
            self._pools[aim] = [], self._family.experiments(self._examiner, self._stream, aim)
        trials, source = self._pools[aim]
        if number == len(trials):
            trials.append(Trial.of(self._examiner, next(source)))
        return trials[number]

    def _scrambled(self, case: Case, variant: Variant) -> Invocation | None:
        """The run with any bits in the changed field: some widths show only on values that play doesn't reach."""
        subject, (field,) = self._family.subject(case.args) or "", variant.fields
        file, mask = case.before.get(subject, b""), field.mask | self._examiner.masks[field.name]
        if case.status or len(file) < len(self._examiner.world.blank) or mask >> 8 * len(file):
            return None
        bits = int.from_bytes(file, "little") ^ int.from_bytes(self._stream.take(len(file))) & mask
        return Invocation(
            case.args, {**case.before, subject: self._examiner.edited(bits.to_bytes(len(file), "little"), {})}
        )
