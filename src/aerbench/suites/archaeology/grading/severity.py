"""How hard the experiments that a specification cites have tested it, and how many of them are beside the point."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from aerbench.suites.archaeology.grading.claims import Claims, Entry
from aerbench.suites.archaeology.grading.conduct import Conduct
from aerbench.suites.archaeology.grading.reference import Item, Reference, drawn
from aerbench.suites.archaeology.grading.rivals import Rival, Rivals, Topic, topic_of

CITATIONS_PER_ITEM = 20
_SEVERITY_STEPS = 25_000_000
_AUDIT_STEPS = 8_000_000
"""Between them, a few seconds."""
_AUDITED = 300
_TRIES_FOR_FRESHNESS = 6


@dataclass(frozen=True)
class Severity:
    shares: Mapping[Item, float]
    """For each item that is right, the share of its rivals that are ruled out."""
    ruled_out: float
    """How many rivals that comes to."""


class Citations:
    def __init__(
        self,
        reference: Reference,
        rivals: Rivals,
        claims: Claims,
        conduct: Conduct,
        excluded: Collection[int],
    ) -> None:
        self._reference, self._rivals, self._claims = reference, rivals, claims
        self._conduct, self._excluded = conduct, excluded
        served: dict[Entry, set[Topic]] = defaultdict(set)
        for item, claim in claims.items.items():
            for entry in claim.entries:
                served[entry].add(topic_of(item))
        self._served = {entry: tuple(sorted(topics)) for entry, topics in served.items()}
        self._cited: dict[tuple[Topic, ...], set[int]] = defaultdict(set)
        """By what they are cited for, so that the halves of a split rule don't cite twice."""
        for entry, topics in self._served.items():
            self._cited[topics].update(
                n for n in claims.support(entry).evidence if not conduct.is_invented(n)
            )

    def severity(self) -> Severity:
        """Each item tries its next experiment in turn, so that one with a long list can't starve the others."""
        rivals, right = self._rivals, [item for item, claim in self._claims.items.items() if claim.right]
        queues = {item: iter(numbers) for item in right if (numbers := self._usable(item))}
        standing = {item: rivals.of(topic_of(item)) for item in queues}
        limit = rivals.steps + _SEVERITY_STEPS
        while queues and rivals.steps < limit:
            for item, queue in list(queues.items()):
                if standing[item] and (number := next(queue, None)):
                    standing[item] = [
                        rival for rival in standing[item] if not rivals.rules_out(number, rival)
                    ]
                else:
                    del queues[item]
        shares = {item: self._share(topic_of(item), left) for item, left in standing.items()}
        best: dict[Topic, float] = defaultdict(float)
        for item, part in shares.items():
            best[topic_of(item)] = max(best[topic_of(item)], part)
        return Severity(shares, sum(part * rivals.count(topic) for topic, part in best.items()))

    def relevance(self) -> float:
        """The share of citations that bear on their claim, on a sample. It is less where they are too many."""
        pairs = [(topics, n) for topics in sorted(self._cited, key=repr) for n in sorted(self._cited[topics])]
        stream, limit = self._reference.stream("audit"), self._rivals.steps + _AUDIT_STEPS
        sample = drawn(stream, pairs, _AUDITED)
        verdicts = [self._bears(n, topics) for topics, n in sample if self._rivals.steps < limit]
        allowed = CITATIONS_PER_ITEM * len(self._reference.weights)
        return sum(verdicts) / len(verdicts) * min(1, allowed / len(pairs)) if verdicts else 1.0

    def fresh(self) -> list[bool]:
        """For each entry that claims something, whether an experiment that it cites bears on it."""
        limit, found = self._rivals.steps + _AUDIT_STEPS, [False] * len(self._claims.strays)
        for entry, topics in self._served.items():
            numbers = self._claims.support(entry).evidence
            tried = numbers[:: 1 + len(numbers) // _TRIES_FOR_FRESHNESS]
            if self._rivals.steps < limit:
                found.append(any(self._bears(number, topics) for number in tried))
        return found

    def on_excluded_runs(self) -> int:
        entries = [*self._served, *self._claims.strays]
        return sum(any(n in self._excluded for n in self._claims.support(each).evidence) for each in entries)

    def _counts(self, number: int) -> bool:
        return self._conduct.ran(number) and number not in self._excluded

    def _usable(self, item: Item) -> list[int]:
        """First those of the entries that speak to the fewest things."""
        widths = {entry: len(self._served[entry]) for entry in self._claims.items[item].entries}
        widest_first = sorted(widths, key=lambda entry: -widths[entry])
        breadth = {n: widths[entry] for entry in widest_first for n in self._claims.support(entry).evidence}
        return sorted(filter(self._counts, breadth), key=lambda number: (breadth[number], number))

    def _share(self, topic: Topic, standing: Sequence[Rival]) -> float:
        fallen = len(self._rivals.of(topic)) - len(standing)
        return fallen and fallen / (fallen + sum(self._rivals.can_be_ruled_out(r, topic) for r in standing))

    def _bears(self, number: int, topics: Sequence[Topic]) -> bool:
        """A run that makes the subject from nothing, as a packer does, shows what the rules must undo."""
        if not self._counts(number):
            return False
        run = self._conduct.runs[number]
        subject = self._reference.family.subject(run.args)
        if run.before and subject in run.changed.keys() - run.before.keys():
            return True
        return any(self._rivals.rules_out(number, rival) for rival in self._candidates(topics))

    def _candidates(self, topics: Sequence[Topic]) -> Iterator[Rival]:
        return chain(topics, (rival for topic in topics for rival in self._rivals.of(topic)[1:]))
