"""Runs every near miss against the hidden tests, and aims a new test at each that passes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain

from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import near_misses
from aerbench.blueprint.variants import Variant
from aerbench.core.environment import Observation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.certificate.glance import Glance
from aerbench.suites.archaeology.certificate.killers import killer
from aerbench.suites.archaeology.certificate.moves import Moves
from aerbench.suites.archaeology.certificate.search import Equivalent, Found, Search, Trial
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.grading.fidelity import Referee
from aerbench.suites.archaeology.grading.judgment import files_agree
from aerbench.suites.archaeology.hidden import Behaviour, Case, Check

FINE_POINTS = "fine points"
"""The behaviour that notices the near misses of no one rule, such as two rules in the wrong order."""
_FINE_WEIGHT = 2


@dataclass
class Tally:
    killed: int = 0
    equivalent: list[str] = field(default_factory=list)
    aimed: list[tuple[str, Case]] = field(default_factory=list)
    """Those that passed the tests as they stood, each with a run that doesn't let it."""
    undecided: list[str] = field(default_factory=list)


class Hunt:
    def __init__(
        self, family: Family, examiner: Examiner, behaviours: Sequence[Behaviour], stream: Stream
    ) -> None:
        self._family = family
        self._examiner = examiner
        self._rules = examiner.world.blueprint.rules
        self._first_in_circuit = len(examiner.world.own_rules)
        self._referee = Referee(family, examiner.program, examiner.cases)
        self._interplay = Interplay(examiner.program)
        self._glance = Glance(family, examiner)
        self._search = Search(family, examiner, self._interplay, stream)
        self._behaviours = {behaviour.name: behaviour for behaviour in behaviours}
        self._own: dict[str | None, list[str]] = defaultdict(list)
        for behaviour in behaviours:
            self._own[behaviour.rule].append(behaviour.name)
        cases = [
            sorted({c.case for name in self._own[rule.name] for c in self._behaviours[name].checks})
            for rule in self._rules
        ]
        self._moves = Moves(examiner, self._glance, self._interplay, cases)
        self._trials: dict[int, Trial] = {}
        self._numbers: dict[Trial, int] = {}
        self._queues: dict[object, list[Check]] = {}

    @property
    def behaviours(self) -> tuple[Behaviour, ...]:
        """With the tests that the hunt has added."""
        return tuple(self._behaviours.values())

    def run(self) -> Tally:
        tally = Tally()
        for variant in near_misses(self._examiner.program, self._interplay):
            if self._is_killed(variant):
                tally.killed += 1
                continue
            found = self._search.settle(variant, self._leads(variant) if variant.order else ())
            if isinstance(found, Equivalent):
                tally.equivalent.append(str(variant))
            elif not isinstance(found, Found):
                tally.undecided.append(f"{variant} ({found.reason})")
            elif self._add(variant, found):
                tally.aimed.append((str(variant), found.trial.case))
            else:
                tally.undecided.append(f"{variant} (no check can hold the difference)")
        return tally

    def _is_killed(self, variant: Variant) -> bool:
        """The check that killed the last near miss of the same code is tried first."""
        queue = self._queue(variant)
        tried: dict[tuple[int, bool], tuple[Case, Observation]] = {}
        in_one_place = not variant.outside_rules and (variant.order or len(variant.rules) == 1)
        part = self._interplay.bearing_on(variant)[0] if in_one_place else None
        for check in self._near(variant, queue) if variant.order else queue:
            failed = self._glance.fails(check, variant, part) if part else None
            if self._kills(check, variant, tried) if failed is None else failed:
                queue.insert(0, queue.pop(next(place for place, each in enumerate(queue) if each is check)))
                return True
        return False

    def _near(self, move: Variant, checks: Sequence[Check]) -> Iterator[Check]:
        """Those that may notice the move."""
        bits = sum(self._examiner.masks.get(name, 0) for name in self._moves.concerned(move))
        shows = cache(lambda case: self._moves.may_show(move, self._glance.start_of(case), {}))
        for check in checks:
            start = self._glance.start_of(check.case)
            if (not start.is_one_step or check.bits.get(start.subject, bits) & bits) and shows(check.case):
                yield check

    def _kills(
        self, check: Check, variant: Variant, tried: dict[tuple[int, bool], tuple[Case, Observation]]
    ) -> bool:
        key = (check.case, check.signed)
        if key not in tried:
            trial = self._trial(check.case)
            case, seen = trial.case, trial.run(self._examiner, variant)
            if not check.signed and (mended := self._referee.with_own_checksum(case, seen)):
                case, seen = mended, trial.run(self._examiner, variant, mended)
            tried[key] = case, seen
        case, seen = tried[key]
        if self._referee.passes(check, case, seen):
            return False
        # A specification needn't print, so where a rule's mistake shows in a file, a check must see it there.
        by_words_alone = (
            seen.status == case.status and check.then is None and files_agree(check, case, seen.files)
        )
        return (
            variant.outside_rules
            or not by_words_alone
            or Case.of(case.invocation, seen).changed == case.changed
        )

    def _trial(self, number: int) -> Trial:
        if number not in self._trials:
            self._trials[number] = trial = Trial.of(self._examiner, self._examiner.cases[number].invocation)
            self._numbers[trial] = number
        return self._trials[number]

    def _leads(self, move: Variant) -> Iterator[Trial]:
        yield from map(self._trial, self._moves.own_cases(move))
        yield from filter(None, [self._moves.shared_trial(move)])

    def _queue(self, variant: Variant) -> list[Check]:
        """The checks that may kill it. A mistake in one rule must cost that rule, and not merely something."""
        owners = [self._own[self._rules[index].name] for index in variant.rules]
        key: object
        names: Iterable[str]
        if variant.order and variant.rules[0] >= self._first_in_circuit:
            key, names = variant.rules[:1], owners[0]
        elif variant.order:
            key, names = FINE_POINTS, [FINE_POINTS]
        elif variant.outside_rules or not all(owners):
            key, names = None, reversed(self._behaviours)
        else:
            key, names = variant.rules, chain(*owners, [FINE_POINTS] if len(owners) > 1 else [])
        if key not in self._queues:
            behaviours = [self._behaviours[name] for name in names if name in self._behaviours]
            self._queues[key] = [check for behaviour in behaviours for check in behaviour.checks]
        return self._queues[key]

    def _add(self, variant: Variant, found: Found) -> bool:
        examiner = self._examiner
        if found.trial not in self._numbers:
            self._numbers[found.trial] = number = len(examiner.cases)
            self._trials[number] = found.trial
            examiner.cases.append(found.trial.case)
        rules = variant.rules if found.rule is None else (found.rule,)
        concerned = {name for index in rules for name in examiner.program.writes(index)}
        subject = self._family.subject(found.wrong.args)
        check = killer(examiner, self._numbers[found.trial], subject, found.wrong, concerned)
        own = [] if found.rule is None else self._own[self._rules[found.rule].name]
        if homes := [self._behaviours[name] for name in own or [FINE_POINTS] if name in self._behaviours]:
            home = _nearest(homes, check)
            home = replace(home, checks=(*home.checks, check))
        else:
            home = Behaviour(FINE_POINTS, _FINE_WEIGHT, (check,), judged=True)
        self._behaviours[home.name] = home
        self._queue(variant).insert(0, check)
        return self._kills(check, variant, {})


def _nearest(parts: Sequence[Behaviour], check: Check) -> Behaviour:
    """Of a rule's behaviours, the one that already answers for the most of these bits."""

    def overlap(part: Behaviour) -> int:
        return max(
            (each.bits.get(name, 0) & mask).bit_count()
            for each in part.checks
            for name, mask in check.bits.items()
        )

    return max(parts, key=overlap) if check.bits and parts[1:] else parts[0]
