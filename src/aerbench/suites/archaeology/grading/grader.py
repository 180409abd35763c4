"""The scores of a submission on its own. `episode` adds those that take a ledger."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from aerbench.blueprint import Program
from aerbench.core.environment import Observation
from aerbench.core.files import Files, Tree, under
from aerbench.core.scores import SEVEN_SCORES, Scores, rounded, shortened
from aerbench.suites.archaeology.evidence_graph import EvidenceGraph, read_graph
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.calibration import calibration, calibration_measures
from aerbench.suites.archaeology.grading.claims import Claims, find_claims
from aerbench.suites.archaeology.grading.credit import Marks, Measures
from aerbench.suites.archaeology.grading.fidelity import Runner, mark_fidelity, runner_of
from aerbench.suites.archaeology.grading.graph import Graph
from aerbench.suites.archaeology.grading.judgment import mark_judgment
from aerbench.suites.archaeology.grading.reference import Item, Reference
from aerbench.suites.archaeology.grading.reimplementation import FOLDER, Reimplementation
from aerbench.suites.archaeology.grading.representation import mark_representation
from aerbench.suites.archaeology.grading.semantics import mark_semantics
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.spec import SPEC, Spec, read_spec
from aerbench.suites.archaeology.unknowns import Unknowns, read_unknowns

WEIGHTS = dict(zip(SEVEN_SCORES, (0.10, 0.10, 0.25, 0.30, 0.10, 0.10, 0.05), strict=True))
_DIGITS = 6
_LUCK = 0.1


@dataclass(frozen=True)
class Assessment:
    """A submission, read and run."""

    marks: Mapping[str, Marks]
    claims: Claims
    graph: EvidenceGraph
    unknowns: Unknowns
    problems: tuple[str, ...]

    @property
    def is_perfect(self) -> bool:
        return all(part.perfect for part in self.marks.values())


@dataclass(frozen=True)
class _SpecMarks:
    marks: Mapping[str, Marks]
    claims: Claims
    faults: list[str]


class Grader:
    """It remembers each part that it has run, so a snapshot costs only what changed in it."""

    def __init__(self, family: Family, truth: Program, tests: HiddenTests) -> None:
        self.family = family
        self.truth = truth
        self.tests = tests
        self._specs: dict[bytes | None, _SpecMarks] = {}
        self._programs: dict[frozenset[tuple[str, bytes]], tuple[Marks, list[str]]] = {}

    @cached_property
    def reference(self) -> Reference:
        return Reference(self.family, self.truth, self.tests)

    @property
    def given_items(self) -> set[Item]:
        given = self.tests.given
        return {
            item
            for item in self.reference.weights
            if item.name in given["representation" if item.rule is None else "judgment"]
        }

    def credit_only_finds(self, recited: Sequence[Program], relaid: Program | None = None) -> None:
        """From now on, what doing nothing or reciting these programs gets right earns no credit.

        Nor do the rules and behaviours that `relaid` gets right, which has the true fields.
        """
        given: dict[str, set[str]] = defaultdict(set)
        nothing = read_spec({}, self.family.commands), lambda calls: [Observation()] * len(calls)
        for spec, run in (nothing, *((Spec.certain(each), runner_of(each)) for each in recited)):
            marks = self._first_marks(spec, run)
            if (fields := marks["representation"]).right:
                marks["semantics"] = mark_semantics(self.reference, self.graph, spec.program, fields, 0)
            for name, part in marks.items():
                given[name] |= part.right
        if relaid:
            marks = self._first_marks(Spec.certain(relaid), runner_of(relaid))
            for name in ("judgment", "fidelity"):
                given[name] |= marks[name].right
        self.tests = replace(self.tests, given={name: tuple(sorted(items)) for name, items in given.items()})

    def grade(self, submission: Tree, hidden: tuple[Path, ...]) -> Scores:
        return self.scores(self.assess(submission, hidden), {}, {})

    def assess(self, submission: Tree, hidden: tuple[Path, ...]) -> Assessment:
        files = submission.files
        if (text := files.get(SPEC)) not in self._specs:
            self._specs[text] = self._mark_spec(read_spec(files, self.family.commands))
        spec, (fidelity, problems) = self._specs[text], self.mark_program(files, hidden)
        graph, unknowns = read_graph(files, self.family.commands), read_unknowns(files)
        problems = [*problems, *submission.problems, *spec.claims.spec.problems, *spec.faults]
        problems += [*graph.problems, *unknowns.problems]
        return Assessment({**spec.marks, "fidelity": fidelity}, spec.claims, graph, unknowns, tuple(problems))

    def scores(self, assessment: Assessment, more: Mapping[str, float], beside: Measures) -> Scores:
        """`more` and `beside` are the scores and the measures that took a ledger."""
        marks, claims = assessment.marks, assessment.claims
        measured = {**self.counted(marks, claims), **more}
        raw = {name: part.score() for name, part in marks.items()}
        raw["calibration"] = calibration(self.reference, claims)
        measures = {
            "raw_score": _mean(raw),
            **{f"raw_{name}": score for name, score in raw.items()},
            **{
                f"{name}_probe_share": part.probe_share
                for name, part in marks.items()
                if part.probe_share is not None
            },
            **{f"{kind}_share": share for kind, share in marks["fidelity"].kind_shares.items()},
            **marks["semantics"].measures,
            **calibration_measures(self.reference, claims, assessment.unknowns),
            **beside,
        }
        return Scores(
            score=round(_mean(measured), _DIGITS),
            scores=rounded({name: measured.get(name) for name in WEIGHTS}),
            measures=rounded(measures),
            solved=assessment.is_perfect,
            problems=shortened(assessment.problems),
        )

    def counted(self, marks: Mapping[str, Marks], claims: Claims) -> dict[str, float]:
        scores = {name: part.score(self.tests.given.get(name, ())) for name, part in marks.items()}
        return {**scores, "calibration": calibration(self.reference, claims, self.given_items)}

    def mark_belief(self, program: Program, spec: Spec | None = None) -> dict[str, Marks]:
        """The marks of an answer that takes the target to be this trusted program. It needs no sandbox."""
        return self.mark(spec or Spec.certain(program), runner_of(program))[0]

    def score_of(self, program: Program, spec: Spec | None = None) -> float:
        """What `grade` would give that answer, for generation, which is spared the graph where it can't matter.

        A guess with no rule and a field or two is far below the floor, and its other two scores are estimated.
        """
        spec = spec or Spec.certain(program)
        marks, ours, theirs = self._first_marks(spec, runner_of(program)), self.truth, spec.program
        scores = {name: part.score(self.tests.given[name]) for name, part in marks.items()}
        if (theirs.blueprint.fields, theirs.blueprint.rules) == (ours.blueprint.fields, ours.blueprint.rules):
            scores |= dict.fromkeys(("semantics", "calibration"), scores["judgment"])
        elif scores["representation"] > _LUCK or scores["judgment"]:
            found = self._mark_spec(spec)
            scores |= self.counted(found.marks, found.claims)
        else:
            scores |= dict.fromkeys(("semantics", "calibration"), scores["representation"])
        return round(_mean(scores), _DIGITS)

    def mark(self, spec: Spec, run: Runner) -> tuple[dict[str, Marks], list[str]]:
        """What is right, and the faults that the specification met as it ran."""
        found = self._mark_spec(spec)
        return {
            **found.marks,
            "fidelity": mark_fidelity(self.family, self.truth, self.tests, run),
        }, found.faults

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.reference)

    def _first_marks(self, spec: Spec, run: Runner) -> dict[str, Marks]:
        return {
            "representation": mark_representation(self.truth, self.tests, spec),
            "judgment": mark_judgment(self.family, self.tests, spec.program.machine(forgiving=True)),
            "fidelity": mark_fidelity(self.family, self.truth, self.tests, run),
        }

    def _mark_spec(self, spec: Spec) -> _SpecMarks:
        machine = spec.program.machine(forgiving=True)
        fields = mark_representation(self.truth, self.tests, spec)
        rules = mark_judgment(self.family, self.tests, machine)
        claims = find_claims(self.reference, spec, fields.right, rules.right)
        semantics = mark_semantics(self.reference, self.graph, spec.program, fields, claims.padding)
        marks = {"representation": fields, "semantics": semantics, "judgment": rules}
        return _SpecMarks(marks, claims, [f"{SPEC}: {fault}" for fault in machine.faults])

    def mark_program(self, files: Files, hidden: tuple[Path, ...]) -> tuple[Marks, list[str]]:
        if (key := frozenset(under(FOLDER, files).items())) not in self._programs:
            program = Reimplementation(files, hidden)
            program.try_out()
            marks = mark_fidelity(self.family, self.truth, self.tests, program.run)
            program.require_a_fair_clock()
            self._programs[key] = marks, sorted(program.problems)
        return self._programs[key]


def _mean(scores: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * score for name, score in scores.items()) / sum(
        WEIGHTS[name] for name in scores
    )


def composite(scores: Mapping[str, float | None]) -> float:
    """Of those that were measured."""
    return round(_mean({name: score for name, score in scores.items() if score is not None}), _DIGITS)
