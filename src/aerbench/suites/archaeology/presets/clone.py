"""`clone`: no files to inspect, and behaviour alone to recover.

Its tests are those of a certified task of the family, put in words. That task is kept, and certified again with it.
"""

from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass, replace
from pathlib import Path

from aerbench.blueprint import Blueprint, build
from aerbench.core import stored
from aerbench.core.audit import Baseline
from aerbench.core.certificate import Certificate
from aerbench.core.environment import Observation
from aerbench.core.errors import InputError
from aerbench.core.explanation import Explanation
from aerbench.core.files import Tree, into, under
from aerbench.core.invocation import TARGET
from aerbench.core.keys import Key
from aerbench.core.protocols import Checked, Checking
from aerbench.core.scores import Point, Record, Scores, rounded, shortened
from aerbench.core.snapshots import spread
from aerbench.core.task import BRIEF, Card, Settings, Task
from aerbench.sandbox.compiler import compile_c
from aerbench.suites.archaeology.answers import parts_of
from aerbench.suites.archaeology.certificate.issuing import SOLUTION, disputes, unfair_scores
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.explanation import first_failure
from aerbench.suites.archaeology.generator import MANUAL, TESTS, WORLD, brief_of, guessed_world
from aerbench.suites.archaeology.grading.conduct import read_conduct
from aerbench.suites.archaeology.grading.fidelity import mark_fidelity, runner_of
from aerbench.suites.archaeology.grading.grader import WEIGHTS, Grader
from aerbench.suites.archaeology.grading.reimplementation import FOLDER
from aerbench.suites.archaeology.presets.spoken import STATE, Spoken, drawn_keys
from aerbench.suites.archaeology.suite import Archaeology
from aerbench.suites.archaeology.world import World

_FIDELITY = "fidelity"
_FILED = "filed"
"""The folder of the private half that holds the family's own task."""
_MAX_SCALE = 5
"""A greater state wouldn't fit on a command line."""


@dataclass(frozen=True)
class Clone(Archaeology):
    marked = (_FIDELITY,)

    @property
    def baseline(self) -> Baseline:
        """The investigator works on files, and a clone has none."""
        return Baseline()

    def settled(self, settings: Settings) -> Settings:
        if settings.scale > _MAX_SCALE:
            raise InputError(f"{self.name} has no scale {settings.scale}. Choose from 1 to {_MAX_SCALE}.")
        return super().settled(settings)

    def draw(self, card: Card, key: Key) -> tuple[Task, Certificate]:
        filed, certificate = super().draw(card, key)
        family, settings, world = self.family, card.settings, self.world(filed)
        keys = None if settings.base else drawn_keys(world, key.stream("keys"))
        examiner = Examiner(replace(world, blueprint=self._blueprint(world, keys)), settings)
        tests, guess = self.grader(filed).tests, guessed_world(family, settings, key)
        if family.keeps_state:
            tests = Spoken(world, keys).tests(family, Examiner(world, settings), tests, examiner)
        programs = {
            SOLUTION: examiner.program,
            "controls/memoriser": build(self._blueprint(family.base(settings), None)),
            "controls/random": build(self._blueprint(guess, drawn_keys(guess, key.stream("guessed keys")))),
        }
        runners = {"nothing": lambda runs: [Observation()] * len(runs)} | {
            Path(name).name: runner_of(program) for name, program in programs.items()
        }
        marks = {name: mark_fidelity(family, examiner.program, tests, run) for name, run in runners.items()}
        given = marks["nothing"].right | (frozenset() if settings.base else marks["memoriser"].right)
        private = {
            TARGET: compile_c(examiner.program.to_c()),
            WORLD: stored.dump(examiner.world),
            TESTS: stored.dump(replace(tests, given={_FIDELITY: tuple(sorted(given))})),
            **into(_FILED, {**into("public", filed.public), **into("private", filed.private)}),
            **{f"{name}/{FOLDER}/main.py": each.to_python().encode() for name, each in programs.items()},
        }
        task = Task(card, {BRIEF: filed.public[BRIEF], MANUAL: filed.public[MANUAL]}, private)
        return task, self._amended(
            certificate, task, {n: marks[n].score(given) for n in (SOLUTION, "random")}
        )

    def brief(self, card: Card, episode: int = 0) -> bytes:
        family = self.family
        return brief_of(
            "presets/clone.md.j2", card, family, episode, is_spoken=family.keeps_state, state=STATE
        )

    def finds(self, grader: Grader, submission: Tree, hidden: tuple[Path, ...]) -> Set[Hashable]:
        return grader.mark_program(submission.files, hidden)[0].right - set(grader.tests.given[_FIDELITY])

    def scores(self, task: Task, record: Record, hidden: tuple[Path, ...]) -> Scores:
        grader = self.grader(task)
        scores = _scores(grader, record.submission, hidden)
        if record.ledger is None:
            return scores
        conduct = read_conduct(record.ledger)
        stages = [
            (each, _scores(grader, Tree(each.files(record.ledger)), hidden))
            for each in spread(conduct.snapshots)
        ]
        points = (
            Point(at.actions, at.tokens, at.seconds, s.score, s.scores)
            for at, s in (*stages, (conduct.now, scores))
        )
        return replace(scores, curve=tuple(points))

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        return Explanation((), first_failure(self.grader(task), record.submission, hidden))

    def check(self, task: Task, asked: Checking) -> Checked:
        """The parts that aren't asked for are taken to be empty."""
        whole = replace(asked.submission, files={**asked.submission.files, **parts_of(Blueprint())})
        return super().check(task, replace(asked, submission=whole))

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        halves = (under(f"{_FILED}/{half}", task.private) for half in ("public", "private"))
        filed = self.inspect(Task(task.card, *halves), {}, hidden)
        answers = self.answers(task)
        scores = {
            name: self.grade(task, Record(Tree(files)), hidden=hidden).score
            for name, files in answers.items()
        }
        return self.with_records(task, self._amended(filed, task, scores))

    def _blueprint(self, world: World, keys: Mapping[str, str] | None) -> Blueprint:
        return Spoken(world, keys).blueprint if self.family.keeps_state else world.blueprint

    def _amended(self, filed: Certificate, task: Task, scores: Mapping[str, float]) -> Certificate:
        tests, examiner = self.grader(task).tests, Examiner(self.world(task), task.card.settings)
        flaws = (*disputes(examiner, tests.cases, task.secret_file(TARGET)), *unfair_scores(scores))
        return Certificate(
            {**filed.counts, "behaviours": len(tests.behaviours), "tests": len(tests.cases)},
            {name: score for name, score in scores.items() if name != SOLUTION},
            (*filed.flaws, *flaws[:3]),
        )


def _scores(grader: Grader, submission: Tree, hidden: tuple[Path, ...]) -> Scores:
    marks, problems = grader.mark_program(submission.files, hidden)
    scores = rounded(dict.fromkeys(WEIGHTS) | {_FIDELITY: marks.score(grader.tests.given[_FIDELITY])})
    measures = {
        "raw_score": marks.score(),
        "raw_fidelity": marks.score(),
        "fidelity_probe_share": marks.probe_share,
        **{f"{kind}_share": share for kind, share in marks.kind_shares.items()},
    }
    return Scores(
        score=scores[_FIDELITY] or 0.0,
        scores=scores,
        measures=rounded(measures),
        solved=marks.perfect,
        problems=shortened([*problems, *submission.problems]),
    )
