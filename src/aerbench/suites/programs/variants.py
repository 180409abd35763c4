"""Mutated real programs: a secret changes a forged C program, so that reciting its source earns nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from aerbench.core import stored
from aerbench.core.errors import BenchError, InputError
from aerbench.core.files import Files, into, under
from aerbench.core.keys import Key, Stream
from aerbench.core.task import Task
from aerbench.suites.programs import limits
from aerbench.suites.programs.adversaries import HELP_FLAGS, adversaries, as_controls
from aerbench.suites.programs.cases import Case, Command, HiddenTests, Outcome, Test
from aerbench.suites.programs.claims import SINGLES, UNCHANGED
from aerbench.suites.programs.edits import Edit, applied, edits_of
from aerbench.suites.programs.grading import passes_of
from aerbench.suites.programs.halves import (
    DOCS,
    GOLD,
    REACH,
    RECIPE,
    TESTS,
    Reach,
    Stage,
    card_for,
    part_of,
    public_half,
)
from aerbench.suites.programs.recipe import SOURCE, Recipe
from aerbench.suites.programs.running import Runner, Setting
from aerbench.suites.programs.workshop import Flavour, Workshop

CHANGES = "changes.json"
_ORIGINAL_TESTS = f"original/{TESTS}"
_RECITED = "controls/memoriser"
_WANTED = 6
_TRIES = 30
_DRAWS = 4
_MOST_SHARE = 0.4
"""A change that shows in more of the tests would hide the others."""
_MOST_REFUSED = 0.3
"""Of the tests that show a change, the share that may turn into errors."""
_MOST_UNSTEADY = 0.01
_GENERATED = re.compile(rb"\W*(auto(matically)?.?)?generated\b", re.IGNORECASE)
"""A change to a generated table or scanner is seldom one that a user could put into words."""
_HURRIED = Setting(seconds=2)


@dataclass(frozen=True)
class Changes:
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class _Kept:
    edit: Edit
    binary: bytes
    witnesses: frozenset[int]


def group_of(change: int) -> str:
    """A test belongs to the rarest change that it shows. Changes count from 1."""
    return f"change {change}"


def variant_of(forged: Task, key: Key) -> Task:
    """`forged` may itself be a variant: the changes are always to the original."""
    original = _Original(forged)
    with (
        closing(Workshop(original.source, original.recipe)) as plain,
        closing(Workshop(original.source, original.recipe, Flavour())) as quick,
        ThreadPoolExecutor(1) as pool,
    ):
        builds = pool.submit(plain.build, limits.BUILD_SECONDS), quick.build(limits.BUILD_SECONDS)
        if builds[1].status or not (unchanged := quick.product()):
            raise InputError(f"{forged.card.id} doesn't build on this machine: {builds[1].build_error}")
        for draw in range(_DRAWS):
            kept = original.choose(quick, unchanged, key.stream("changes", draw))
            builds[0].result()
            if kept and (task := original.varied(kept, plain, quick, unchanged)):
                return task
    raise BenchError(
        f"no change to {forged.card.id} both behaved and showed in ordinary use. Give it more docs' examples or tests."
    )


def with_one_change_missed(variant: Task, stream: Stream) -> dict[str, Files]:
    """Two submissions that have every change but one, by what they miss."""
    edits, recipe = part_of(variant, Changes, CHANGES).edits, part_of(variant, Recipe, RECIPE)
    source = under(SOURCE, under(_RECITED, variant.private))
    return {
        f"without {missed.summary}": recipe.submission(
            {**source, **applied((edit for edit in edits if edit is not missed), source)}
        )
        for missed in stream.sample(edits, 2)
    }


class _Original:
    def __init__(self, task: Task) -> None:
        self.task, self.stage = task, Stage.of(task)
        is_variant = CHANGES in task.private
        self.cases = part_of(task, HiddenTests, _ORIGINAL_TESTS if is_variant else TESTS).cases
        self.source = under(SOURCE, under(_RECITED, task.private) if is_variant else task.solution)
        self.recipe, self.reach = part_of(task, Recipe, RECIPE), part_of(task, Reach, REACH)
        files = [
            path
            for path in self.reach.lines
            if path.endswith(".c") and not _GENERATED.match(self.source[path])
        ]
        if not files:
            raise InputError(f"{self.stage.program.name} isn't written in C, and only C can be mutated.")
        with Runner.of_binary(task.private.get(UNCHANGED) or task.secret_file(GOLD), self.stage) as runner:
            self._helps = {
                each.output for each in runner.run([Test((Command((flag,)),)) for flag in HELP_FLAGS]) if each
            }
        self._edits = [
            edit for path in files for edit in edits_of(path, self.source[path]) if edit.kind != "operator"
        ]

    def choose(self, quick: Workshop, unchanged: bytes, stream: Stream) -> list[_Kept]:
        kept: list[_Kept] = []
        for edit in islice(self._candidates(stream), _TRIES):
            if len(kept) == _WANTED:
                break
            if any(edit.overlaps(each.edit) for each in kept):
                continue
            with quick.changed(applied([edit], self.source), limits.BUILD_SECONDS) as binary:
                if binary and binary != unchanged and (witnesses := self._witnesses(edit, binary)):
                    kept.append(_Kept(edit, binary, witnesses))
        return kept

    def varied(
        self, kept: Sequence[_Kept], plain: Workshop, quick: Workshop, unchanged: bytes
    ) -> Task | None:
        files = applied((each.edit for each in kept), self.source)
        with (
            plain.changed(files, limits.BUILD_SECONDS) as gold,
            quick.changed(files, limits.BUILD_SECONDS) as twin,
        ):
            cases = gold and twin and self._recorded(gold, twin, kept)
        if not (gold and cases):
            return None
        with Runner.of_binary(gold, self.stage) as runner:
            controls = adversaries(self.stage.program, runner, [case for case in cases if case])
        cases = self._beyond(controls, cases)
        groups = {case.group for case in cases if case}
        shown = [each for number, each in enumerate(kept, 1) if group_of(number) in groups]
        if len(shown) < len(kept):
            return self.varied(shown, plain, quick, unchanged) if shown else None
        private = {
            GOLD: gold,
            TESTS: stored.dump(HiddenTests(tuple(filter(None, cases)))),
            CHANGES: stored.dump(Changes(tuple(each.edit for each in kept))),
            UNCHANGED: unchanged,
            _ORIGINAL_TESTS: stored.dump(HiddenTests(self.cases)),
            **{name: self.task.private[name] for name in (RECIPE, REACH)},
            **{f"{SINGLES}/{number}": each.binary for number, each in enumerate(kept, 1)},
            **into("solution", self.recipe.submission({**self.source, **files})),
            **into(_RECITED, self.recipe.submission(self.source)),
            **as_controls(controls),
        }
        public = public_half(self.stage, under(DOCS, self.task.public), is_mutated=True)
        return Task(card_for(self.stage.program.name, private, is_mutated=True), public, private)

    def _candidates(self, stream: Stream) -> Iterator[Edit]:
        """The kinds take turns, and so do the lines of one kind."""
        by_kind: dict[str, dict[tuple[str, int], Edit]] = defaultdict(dict)
        for edit in stream.shuffled(self._edits):
            by_kind[edit.kind].setdefault((edit.path, edit.line), edit)
        queues = [filter(self._may_show, edits.values()) for edits in by_kind.values()]
        return (edit for turn in zip_longest(*queues) for edit in turn if edit)

    def _may_show(self, edit: Edit) -> bool:
        return any(self.cases[number].test.is_ordinary for number in self._meeting(edit))

    def _meeting(self, edit: Edit) -> Sequence[int]:
        return range(len(self.cases)) if edit.is_anywhere else self.reach.tests(edit.path, edit.line)

    def _witnesses(self, edit: Edit, binary: bytes) -> frozenset[int]:
        """The tests that show it. There are none unless the program behaves, and ordinary use shows it."""
        changed: dict[int, Outcome] = {}
        with Runner.of_binary(binary, self.stage) as runner:
            for ordinary in (True, False):
                numbers = [n for n in self._meeting(edit) if self.cases[n].test.is_ordinary == ordinary]
                seen = runner.run([self.cases[n].test for n in numbers], _HURRIED, most_stops=1)
                for number, outcome in zip(numbers, seen, strict=True):
                    if outcome is None or outcome.has_crashed:
                        return frozenset()
                    if outcome != self.cases[number].expected:
                        changed[number] = outcome
                if not any(
                    self._is_work(now) and self._is_work(self.cases[n].expected) for n, now in changed.items()
                ):
                    return frozenset()
        refused = sum(now.is_refusal > self.cases[n].expected.is_refusal for n, now in changed.items())
        behaves = len(changed) <= _MOST_SHARE * len(self.cases) and refused <= _MOST_REFUSED * len(changed)
        return frozenset(changed if behaves else ())

    def _is_work(self, outcome: Outcome) -> bool:
        """A change that shows only in help or in errors could be copied without being understood."""
        return not (outcome.is_slight or outcome.is_refusal or outcome.output in self._helps)

    def _recorded(self, gold: bytes, twin: bytes, kept: Sequence[_Kept]) -> list[Case | None] | None:
        """Where the optimised build and the other differ, a change has brought undefined behaviour."""
        tests, runs = [case.test for case in self.cases], []
        for binary in (gold, twin, gold):
            with Runner.of_binary(binary, self.stage) as runner:
                runs.append(runner.run(tests, _HURRIED, most_stops=limits.MAX_STOPS))
        rarest_first = sorted(enumerate(kept, 1), key=lambda pair: len(pair[1].witnesses))
        cases: list[Case | None] = []
        for number, (case, now, *again) in enumerate(zip(self.cases, *runs, strict=True)):
            if now is None or now.has_crashed or again != [now, now]:
                cases.append(None)
                continue
            group = next((group_of(n) for n, each in rarest_first if number in each.witnesses), None)
            cases.append(Case(case.test, now, None if now == case.expected or now.is_slight else group))
        return cases if cases.count(None) <= _MOST_UNSTEADY * len(cases) else None

    def _beyond(self, controls: dict[str, Files], cases: list[Case | None]) -> list[Case | None]:
        """A test that an adversary passes earns nothing."""
        counted = {number: case for number, case in enumerate(cases) if case and case.group}
        results = [passes_of(files, list(counted.values()), self.stage, ()) for files in controls.values()]
        beaten = {number for number, *passed in zip(counted, *results, strict=True) if any(passed)}
        return [
            replace(counted[number], group=None) if number in beaten else case
            for number, case in enumerate(cases)
        ]
