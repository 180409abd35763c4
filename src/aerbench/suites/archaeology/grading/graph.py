"""The true semantic graph, as interventions on whole runs show it.

Only stored fields and inputs are touched and only files are looked at, so sealed state appears as the edges that it
carries from one stored field to another, however many steps that takes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.suites.archaeology.grading.reference import OUTPUT, Reference

_WITNESSES = 3
_QUIET_CASES = 2
_CASES_TRIED = 12
_BACKGROUND = 2
"""Runs in which each field is changed, besides those of the rules that read it."""
_INTERVENTIONS = 400
_LEAST_FOR_A_FIELD = 4

Moves = Mapping[str, object]
"""For each variable that a run changes, how: the direction, an array's changed items, or the output itself."""


@dataclass(frozen=True)
class Intervention:
    """A hidden case, and the same with one field at an end of its range."""

    case: int
    run: Invocation
    reached: frozenset[str]
    """The other variables that end differently."""


@dataclass(frozen=True)
class Write:
    """A rule changes a variable, and only when it is triggered."""

    rule: int
    target: str
    witnesses: tuple[int, ...]
    """Cases in which the variable would move otherwise without the rule."""
    quiet: tuple[int, ...]
    """Cases of the rule in which it stays put."""


class Graph:
    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._moves: dict[int, Moves] = {}
        self.writes = [write for rule in sorted(reference.own_cases) for write in self._writes(rule)]
        self._weights: dict[int | None, float] = defaultdict(float)
        writes = Counter[int | None](write.rule for write in self.writes)
        for item, weight in reference.weights.items():
            self._weights[item.rule] += weight / max(1, writes[item.rule])
        self.witnesses: dict[int, list[int]] = {}
        """By rule, the cases that show it best."""
        for write in self.writes:
            known = self.witnesses.get(write.rule, [])
            self.witnesses[write.rule] = list(dict.fromkeys([*known, *write.witnesses]))[:_WITNESSES]
        self.interventions = {name: list(self._intervene(name, cases)) for name, cases in self._settings()}

    def weight(self, target: str, rule: int | None = None) -> float:
        """A rule's weight is shared among its writes. The reads into a target together weigh as its writes do."""
        if rule is not None:
            return self._weights[rule]
        sources = sum(any(target in each.reached for each in tried) for tried in self.interventions.values())
        return (
            sum(self._weights[write.rule] for write in self.writes if write.target == target) or 1
        ) / sources

    def true_moves(self, case: int) -> Moves:
        if case not in self._moves:
            self._moves[case] = self.moves(case, self._reference.cases[case].changed)
        return self._moves[case]

    def moves(self, case: int, written: Files) -> Moves:
        reference, run = self._reference, self._reference.cases[case].invocation
        subject, moved = reference.family.subject(run.args) or "", reference.apart(run, written, {})
        found: dict[str, object] = {}
        if OUTPUT in moved:
            found[OUTPUT] = {name: data for name, data in written.items() if name != subject}
        if moved := moved - {OUTPUT}:
            before, after = (reference.values(files.get(subject, b"")) for files in (run.files, written))
            found |= {name: _direction(before[name], after[name]) for name in moved}
        return found

    def _writes(self, rule: int) -> Iterator[Write]:
        reference = self._reference
        cases = self._away_from_boundaries(rule)[:_CASES_TRIED]
        shown: dict[str, list[int]] = defaultdict(list)
        for case in cases:
            if shown and min(map(len, shown.values())) >= _WITNESSES:
                break
            lacking = reference.lacking(rule, case)
            if touched := reference.apart(
                reference.cases[case].invocation, lacking, reference.cases[case].changed
            ):
                moves, otherwise = self.true_moves(case), self.moves(case, lacking)
                for target in sorted(name for name in touched if moves.get(name) != otherwise.get(name)):
                    shown[target].append(case)
        for target, witnesses in shown.items():
            quiet = [case for case in cases if case not in witnesses and target not in self.true_moves(case)]
            yield Write(rule, target, tuple(witnesses[:_WITNESSES]), tuple(quiet[:_QUIET_CASES]))

    def _away_from_boundaries(self, rule: int) -> list[int]:
        """Its cases, with those last on which a constant that is a little off would hide the edge."""
        reference = self._reference
        checks = (check for item, checks in reference.checks.items() if item.rule == rule for check in checks)
        delicate = {check.case for check in checks if check.kind in ("boundary", "mutation")}
        return sorted(reference.own_cases[rule], key=delicate.__contains__)

    def _settings(self) -> Iterator[tuple[str, list[int]]]:
        """For each field, the cases in which to change it: first one for each rule that reads it, then a second."""
        reference = self._reference
        most = max(_LEAST_FOR_A_FIELD, _INTERVENTIONS // len(reference.variables))
        reads = {rule: self._stored_reads(rule) for rule in self.witnesses}
        anywhere = sorted({case for cases in self.witnesses.values() for case in cases})
        for name in reference.variables:
            stream = reference.stream("graph", name)
            readers = stream.shuffled(cases for rule, cases in self.witnesses.items() if name in reads[rule])
            aimed = dict.fromkeys(cases[turn] for turn in (0, -1) for cases in readers)
            background = [stream.choice(anywhere) for _ in range(_BACKGROUND if anywhere else 0)]
            yield name, list(dict.fromkeys([*list(aimed)[: most - _BACKGROUND], *background]))

    def _stored_reads(self, rule: int) -> set[str]:
        """What it reads, and what feeds the sealed variables among that."""
        truth, found = self._reference.truth, set(self._reference.truth.reads(rule))
        sealed = {name for name, field in truth.fields.items() if field.offset is None}
        rules = range(len(truth.blueprint.rules))
        while more := {n for i in rules if truth.writes(i) & found & sealed for n in truth.reads(i)} - found:
            found |= more
        return found

    def _intervene(self, name: str, cases: Sequence[int]) -> Iterator[Intervention]:
        """At the first end that reaches anything. A file that the program refuses is no part of the contract."""
        reference = self._reference
        for number in cases:
            case, found = reference.cases[number], None
            if reference.family.subject(case.args) not in case.before:
                continue
            for value in reference.ends[name]:
                run = reference.edited(case.invocation, name, value)
                if run.files == case.before or (seen := reference.truth.run(run.args, run.files)).status:
                    continue
                # The truth's own rules then give the same result, so a perfect specification has every edge.
                if reference.apart(run, reference.family.predict(reference.machine, run) or {}, seen.files):
                    continue
                reached = reference.apart(case.invocation, {**run.files, **seen.files}, case.changed) - {name}
                found = Intervention(number, run, frozenset(reached))
                if reached:
                    break
            if found:
                yield found


def _direction(before: int | list[int], after: int | list[int]) -> object:
    if isinstance(before, list) and isinstance(after, list):
        return [(new > old) - (new < old) for old, new in zip(before, after, strict=True)]
    return after > before  # type: ignore[operator]
