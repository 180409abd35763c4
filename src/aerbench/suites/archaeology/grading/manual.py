"""The manual's beliefs, each as the truth would be if the manual were right on that one point."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from aerbench.blueprint import Field, Rule
from aerbench.blueprint.transplants import with_field, with_rule
from aerbench.blueprint.variants import Variant
from aerbench.suites.archaeology.evidence_graph import Hypothesis
from aerbench.suites.archaeology.grading.claims import Claims
from aerbench.suites.archaeology.grading.likeness import place_of, shape_of
from aerbench.suites.archaeology.grading.reference import Reference
from aerbench.suites.archaeology.grading.rivals import Rivals, Topic, topic_of


@dataclass(frozen=True, eq=False)
class Belief:
    topic: Topic
    entry: Field | Rule
    variant: Variant
    is_stale: bool


class Manual:
    def __init__(self, reference: Reference, rivals: Rivals, base: Sequence[Field | Rule], text: str) -> None:
        """`text` is empty where the agent had no manual."""
        self._words = set(re.findall(r"\w+", text.casefold()))
        self.beliefs = [
            Belief(topic, entry, variant, rivals.can_be_ruled_out(variant, topic))
            for topic, entry, variant in (self._stated(reference, base) if text else ())
            if variant
        ]
        self._by_name = {name: belief for belief in self.beliefs for name in self._names(belief.entry)}
        self._by_likeness = {_likeness(belief.entry): belief for belief in self.beliefs}

    def mentions(self, name: str) -> bool:
        return name.strip(" `").casefold() in self._words

    def belief_in(self, hypothesis: Hypothesis) -> Belief | None:
        """The one that it names, or that it restates in names of its own."""
        named = self._by_name.get((hypothesis.manual or "").strip(" `").casefold())
        return named or (hypothesis.entry and self._by_likeness.get(_likeness(hypothesis.entry))) or None

    def repeated(self, claims: Claims) -> list[bool]:
        """For each stale belief, whether the specification states it and hasn't the truth in its place."""
        blueprint = claims.spec.program.blueprint
        stated = {*map(_likeness, blueprint.fields), *map(_likeness, blueprint.rules)}
        right = {topic_of(item) for item, claim in claims.items.items() if claim.right}
        return [
            _likeness(belief.entry) in stated and belief.topic not in right
            for belief in self.beliefs
            if belief.is_stale
        ]

    def _stated(
        self, reference: Reference, base: Sequence[Field | Rule]
    ) -> Iterator[tuple[Topic, Field | Rule, Variant | None]]:
        truth = reference.truth
        indices = {truth.blueprint.rules[index].name: index for index in reference.own_cases}
        for entry in base:
            if isinstance(entry, Field) and entry.name in reference.fields:
                yield entry.name, entry, with_field(truth, entry)
            elif isinstance(entry, Rule) and entry.name in indices and self._names(entry):
                yield indices[entry.name], entry, with_rule(truth, indices[entry.name], entry)

    def _names(self, entry: Field | Rule) -> list[str]:
        """A manual may drop a prefix that a family's rules share, as in `add` for `op_add`."""
        name = entry.name.casefold()
        short = [name.partition("_")[2]] if isinstance(entry, Rule) else []
        return [each for each in (name, *short) if each in self._words][:1]


def _likeness(entry: Field | Rule) -> Hashable:
    return place_of(entry) if isinstance(entry, Field) else shape_of(entry)
