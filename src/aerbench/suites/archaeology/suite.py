"""A family of programs as a suite."""

import threading
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import ClassVar, TypeVar

from aerbench.blueprint import Blueprint, Fault, Program, build
from aerbench.core import stored
from aerbench.core.audit import Baseline, Probes
from aerbench.core.budget import Budget
from aerbench.core.certificate import Certificate
from aerbench.core.conditions import USUAL, Conditions
from aerbench.core.environment import Environment
from aerbench.core.errors import InputError
from aerbench.core.explanation import Explanation
from aerbench.core.files import Files, Tree, into, under
from aerbench.core.invocation import TARGET
from aerbench.core.keys import Key, Stream
from aerbench.core.protocols import Checked, Checking
from aerbench.core.sandbox import View
from aerbench.core.scores import Record, Scores, rounded
from aerbench.core.task import BRIEF, Card, Settings, Task, later_brief, own_files, task_id
from aerbench.suites.archaeology.certificate.issuing import SOLUTION, issue
from aerbench.suites.archaeology.certificate.mutants import Hunt
from aerbench.suites.archaeology.check import check_submission
from aerbench.suites.archaeology.conditions.measures import (
    reset_measures,
    transfer_measures,
    without_calibration,
)
from aerbench.suites.archaeology.conditions.noise import Noisy
from aerbench.suites.archaeology.conditions.relay import Relay
from aerbench.suites.archaeology.conditions.staging import staged_card, staged_files
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.explanation import explain
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.generator import (
    CERTIFICATE,
    MANUAL,
    TESTS,
    WORLD,
    Precursor,
    brief_of,
    draw_task,
    first_certified,
    first_version,
)
from aerbench.suites.archaeology.grading.episode import Briefing, grade_episode
from aerbench.suites.archaeology.grading.grader import Grader
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.keyed.simple import SimpleFamily
from aerbench.suites.archaeology.misfits import misfits
from aerbench.suites.archaeology.probes import probes_of
from aerbench.suites.archaeology.spec import stated_entries
from aerbench.suites.archaeology.target import Target
from aerbench.suites.archaeology.world import World

T = TypeVar("T")
_PRACTICE = "practice"
_MAKING = threading.Lock()
"""Episodes that wait on a model share a process, and the prover serves one thread at a time."""


@dataclass(frozen=True)
class Archaeology:
    family: Family
    preset: str = ""
    """Its name, where that isn't the family's."""
    marked: ClassVar[tuple[str, ...]] = ("representation", "judgment", "fidelity")
    """The scores for which its hidden tests must say what is given."""

    @property
    def name(self) -> str:
        return self.preset or self.family.name

    @property
    def summary(self) -> str:
        return self.family.summary

    @property
    def levels(self) -> Sequence[int]:
        return self.family.levels

    @property
    def baseline(self) -> Baseline:
        """The investigator knows the families that ship."""
        if isinstance(self.family, SimpleFamily):
            return Baseline()
        return Baseline(solver="investigator", reader="static")

    def settled(self, settings: Settings) -> Settings:
        if settings.options:
            raise InputError(f"{self.name} has no `{settings.options[0][0]}`. Leave it out.")
        return settings

    def budget(self, settings: Settings) -> Budget:
        return self.family.budget(settings)

    def make(self, key: Key, settings: Settings) -> Task:
        card = Card(task_id(self.name, settings, key), self.name, settings, self.budget(settings))
        return first_certified(card, key, self.draw)

    def draw(self, card: Card, key: Key) -> tuple[Task, Certificate]:
        return draw_task(self.family, card, key, self.precursor, self.brief(card))

    def precursor(self, settings: Settings, tests: HiddenTests, key: Key) -> Precursor:
        return first_version(self.family, settings)

    def brief(self, card: Card, episode: int = 0) -> bytes:
        return brief_of("TASK.md.j2", card, self.family, episode, more="")

    def documented(self, task: Task) -> Blueprint:
        """The version that the manual describes."""
        return self._base(task)

    def require(self, conditions: Conditions) -> None:
        """It takes them all."""

    def staged(self, task: Task, conditions: Conditions) -> Task:
        if conditions == USUAL:
            return task
        card, private = staged_card(task.card, conditions), dict(task.private)
        private |= {later_brief(n): self.brief(card, n) for n in range(1, card.episodes)}
        if conditions.transfer:
            with _MAKING:
                practice = _practice(self, _key_of(task).child(_PRACTICE), card.settings)
            private |= into(_PRACTICE, practice.private)
            private |= into(own_files(0), self._files(practice, conditions))
        return Task(card, {**self._files(task, conditions), BRIEF: self.brief(card)}, private)

    def _files(self, task: Task, conditions: Conditions) -> Files:
        return staged_files(
            task.public,
            conditions,
            _key_of(task),
            truth=lambda: self.world(task).blueprint,
            base=partial(self._base, task),
            known=partial(self.documented, task),
        )

    def _base(self, task: Task) -> Blueprint:
        return self.family.base(task.card.settings).blueprint

    def furnished(self, task: Task, view: View) -> View:
        return view

    def open(self, task: Task, seed: int) -> Environment:
        conditions = task.card.conditions
        plain = (
            Relay(self.target(_practice_in(task)), partial(self.target, task))
            if conditions.transfer
            else self.target(task)
        )
        return Noisy(plain, _key_of(task).stream("noise", seed)) if conditions.noise else plain

    def target(self, task: Task) -> Environment:
        return Target(task.secret_file(TARGET))

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        conditions, scores, more = task.card.conditions, self.scores(task, record, hidden), {}
        if record.ledger and conditions.reset:
            finds = partial(self.finds, self.grader(task), hidden=hidden)
            more = rounded(reset_measures(record.ledger, record.submission, finds))
        if record.ledger and conditions.transfer:
            first, second = (self.world(each).blueprint for each in (_practice_in(task), task))
            more = rounded(
                transfer_measures(record.ledger, first=first, second=second, base=self._base(task))
            )
        scores = replace(scores, measures={**scores.measures, **more})
        return scores if conditions.calibration else without_calibration(scores)

    def finds(self, grader: Grader, submission: Tree, hidden: tuple[Path, ...]) -> Set[Hashable]:
        """The claims that are right, and that weren't given."""
        claims = grader.assess(submission, hidden).claims.items
        return {item for item, claim in claims.items() if claim.right and item not in grader.given_items}

    def scores(self, task: Task, record: Record, hidden: tuple[Path, ...]) -> Scores:
        if record.ledger is None:
            return self.grader(task).grade(record.submission, hidden)
        base = stated_entries(task.control("memoriser"), self.family.commands)
        briefing = Briefing(base, task.public.get(MANUAL, b"").decode(), task.public)
        return grade_episode(self.grader(task), briefing, record.submission, record.ledger, hidden)

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        return explain(self.grader(task), record.submission, hidden)

    def check(self, task: Task, asked: Checking) -> Checked:
        return check_submission(self.family, asked)

    def probes(self, task: Task, stream: Stream) -> Probes:
        grader = self.grader(task)
        return probes_of(grader.truth, task.solution, grader.tests.cases, stream)

    def world(self, task: Task) -> World:
        return _part(task, World, WORLD)

    def grader(self, task: Task) -> Grader:
        world, tests = self.world(task), _part(task, HiddenTests, TESTS)
        truth = _truth(world.blueprint)
        if misfit := next(misfits(world, tests, self.marked), None):
            raise InputError(f"task {task.card.id}: private/{misfit}. Generate it again.")
        return Grader(self.family, truth, tests)

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        """Trusts nothing that the generator recorded but its redraws, and grades each answer in the sandbox."""
        return self.with_records(task, self.inspect(task, self.answers(task), hidden))

    def answers(self, task: Task) -> dict[str, Files]:
        controls = ["nothing", "random"] + ["memoriser"] * (not task.card.settings.base)
        return {SOLUTION: task.solution, **{name: task.control(name) for name in controls}}

    def inspect(self, task: Task, answers: Mapping[str, Files], hidden: tuple[Path, ...]) -> Certificate:
        try:
            return self._inspect(task, answers, hidden)
        except (LookupError, ValueError, TypeError, ArithmeticError, Fault) as error:
            # A family's experiments rely on the names and ranges that it drew, which only it could list.
            raise InputError(
                f"task {task.card.id} can't be checked ({repr(error)[:100]}), as happens where private/{WORLD} "
                f"or private/{TESTS} was changed. Generate it again."
            ) from error

    def _inspect(self, task: Task, answers: Mapping[str, Files], hidden: tuple[Path, ...]) -> Certificate:
        tests, examiner = self.grader(task).tests, Examiner(self.world(task), task.card.settings)
        examiner.cases += tests.cases
        grader = Grader(self.family, examiner.program, tests)
        tally = Hunt(self.family, examiner, tests.behaviours, Key.from_secret(task.card.id).stream()).run()
        scores = {name: grader.grade(Tree(files), hidden).score for name, files in answers.items()}
        found = issue(task.card, grader, examiner, task.secret_file(TARGET), tally, scores)
        missing = [name for name in (MANUAL, "samples") if not any(p.startswith(name) for p in task.public)]
        return replace(found, flaws=(*(f"public/{name} is missing" for name in missing), *found.flaws))

    def with_records(self, task: Task, found: Certificate) -> Certificate:
        """Adds what only the stored files can say."""
        missing = [
            name
            for name, files in self.answers(task).items()
            if not files and name not in (SOLUTION, "nothing")
        ]
        flaws = (*(f"private/controls/{name} is missing" for name in missing), *found.flaws)
        return replace(found, flaws=flaws, redraws=_part(task, Certificate, CERTIFICATE).redraws)


@lru_cache(8)
def _practice(suite: Archaeology, key: Key, settings: Settings) -> Task:
    """The first task of the transfer challenge. Arms that share the second share it too."""
    return suite.make(key, settings)


@lru_cache(4)
def _truth(blueprint: Blueprint) -> Program:
    """A task's arms and trials are graded one after another, and building takes longer than judging a spec."""
    return build(blueprint)


def _practice_in(task: Task) -> Task:
    return Task(task.card, task.files(0), under(_PRACTICE, task.private))


def _key_of(task: Task) -> Key:
    """For what conditions draw. It is as secret as the task's truth, and a stored task gives it again."""
    return Key.from_secret(task.secret_file(WORLD).decode())


def _part(task: Task, kind: type[T], name: str) -> T:
    return stored.load(kind, task.secret_file(name), name=f"task {task.card.id}: private/{name}")
