"""The near misses of each true field and rule, and which of an agent's experiments tell them from the truth."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import near_misses
from aerbench.blueprint.variants import Variant
from aerbench.core.environment import Observation
from aerbench.core.invocation import Invocation
from aerbench.suites.archaeology.grading.reference import Item, Reference
from aerbench.suites.archaeology.hidden import Case

SAMPLED = 6
"""Rivals of one field or rule, besides its not being there at all."""
_CASES_FOR_A_FIELD = 16
_STEPS_TO_START = 500
_PATIENCE = 10
"""A rival that takes this many times the truth's steps is taken never to end."""

Topic = str | int
"""A true field by its name, or a true rule by its index."""
Rival = Variant | Topic
"""A topic stands for the rival that it isn't there at all."""


def topic_of(item: Item) -> Topic:
    return item.name if item.rule is None else item.rule


class Rivals:
    """A run is an experiment by its number, or a hidden case by the complement of its own."""

    def __init__(self, reference: Reference, experiments: Mapping[int, Case]) -> None:
        self.steps = 0
        """What the questions so far would have cost with no memory, so that a limit on it gives one grade."""
        self._reference = reference
        self._experiments = experiments
        self._truths: dict[int, tuple[Observation, int]] = {}
        self._told: dict[tuple[object, int], bool] = {}
        self._samples: dict[Topic, list[Rival]] = {}

    def of(self, topic: Topic) -> list[Rival]:
        if topic not in self._samples:
            stream = self._reference.stream("rivals", topic)
            self._samples[topic] = [topic, *stream.sample(self._all[topic], SAMPLED)]
        return self._samples[topic]

    def count(self, topic: Topic) -> int:
        return 1 + len(self._all[topic])

    def rules_out(self, number: int, rival: Rival) -> bool:
        """Whether the run would have gone otherwise, were the rival true."""
        truth, steps = self._truth(number)
        self.steps += steps + _STEPS_TO_START
        key = ((id(rival),) if isinstance(rival, Variant) else rival, number)
        if key not in self._told:
            run, program = self._run(number), self._reference.truth
            if isinstance(rival, str):
                self._told[key] = self._involves(run, truth, rival)
            elif isinstance(rival, int):
                self._told[key] = program.run(run.args, run.files, without=[rival]) != truth
            else:
                self._told[key] = program.run_variant(rival, run.args, run.files, _PATIENCE * steps) != truth
        return self._told[key]

    def can_be_ruled_out(self, rival: Rival, topic: Topic) -> bool:
        """By the hidden tests. What they can't tell from the truth, no agent is asked to."""
        cases = self._reference.own_cases[topic] if isinstance(topic, int) else self._assorted
        return any(self.rules_out(~case, rival) for case in cases)

    def _run(self, number: int) -> Invocation:
        return (self._experiments[number] if number > 0 else self._reference.cases[~number]).invocation

    def _truth(self, number: int) -> tuple[Observation, int]:
        if number not in self._truths:
            run = self._run(number)
            self._truths[number] = self._reference.truth.run_counted(run.args, run.files)
        return self._truths[number]

    def _involves(self, run: Invocation, truth: Observation, name: str) -> bool:
        """Whether the run writes the field, or would go otherwise on another value of it."""
        reference = self._reference
        subject, mask = reference.family.subject(run.args) or "", reference.masks[name]
        if subject not in run.files:
            return subject in truth.files
        file = run.files[subject]
        before, after = (int.from_bytes(each, "little") for each in (file, truth.files.get(subject, file)))
        if (before ^ after) & mask or mask >> 8 * len(file):
            return not truth.status
        if name not in reference.variables:
            spoilt = (before ^ mask).to_bytes(len(file), "little")
            return reference.truth.run(run.args, {**run.files, subject: spoilt}) != truth
        for value in () if truth.status else reference.ends[name]:
            other = reference.edited(run, name, value)
            seen = reference.truth.run(other.args, other.files)
            reached = reference.apart(run, {**other.files, **seen.files}, truth.files)
            if reached - {name} or (seen.status, seen.stdout) != (truth.status, truth.stdout):
                return True
        return False

    @cached_property
    def _assorted(self) -> Sequence[int]:
        cases = self._reference.cases
        sound = (number for number, case in enumerate(cases) if not case.status)
        return self._reference.stream("assorted").sample(sound, _CASES_FOR_A_FIELD)

    @cached_property
    def _all(self) -> Mapping[Topic, list[Variant]]:
        """The order of two rules is a mistake in neither. One in a function that no rule calls is the checksum's."""
        reference = self._reference
        found: dict[Topic, list[Variant]] = defaultdict(list)
        checksums = reference.fields.keys() - reference.variables.keys()
        for variant in near_misses(reference.truth, Interplay(reference.truth)):
            topics: Sequence[Topic] = [field.name for field in variant.fields] or [
                *(variant.rules or checksums)
            ]
            for topic in () if variant.order else topics:
                found[topic].append(variant)
        return found
