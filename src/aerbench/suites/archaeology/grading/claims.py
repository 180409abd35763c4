"""Finds the entries of a specification that speak to each true field and behaviour, by running them.

Confidence and evidence are thus counted once for each true item, however the entries are split, merged or repeated.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from aerbench.blueprint import Program
from aerbench.blueprint.tracer import Tracer
from aerbench.core.files import Files
from aerbench.suites.archaeology.grading.likeness import code_of, shape_of
from aerbench.suites.archaeology.grading.reference import OUTPUT, Item, Reference
from aerbench.suites.archaeology.spec import Spec, Support

Entry = str | int
"""A field of the specification by its name, or a rule by its index."""


@dataclass(frozen=True)
class Claim:
    """All that a specification says of one true item."""

    entries: frozenset[Entry]
    right: bool
    answer: int
    """A hash of what it says, by which a mistake is known again in another snapshot."""


@dataclass(frozen=True)
class Claims:
    spec: Spec
    items: Mapping[Item, Claim]
    """Without those on which it is silent."""
    strays: tuple[str, ...]
    """Its fields on bits that hold nothing."""
    padding: int
    """Its rules that change nothing in any test, and that repeat another or outnumber the true rules."""

    def support(self, entry: Entry) -> Support:
        return self.spec.fields[entry] if isinstance(entry, str) else self.spec.rules[entry]

    def confidence(self, entries: Collection[Entry]) -> float | None:
        """A chain is held no more firmly than its weakest link."""
        stated = (self.support(entry).confidence for entry in entries)
        return min((each for each in stated if each is not None), default=None)


def find_claims(reference: Reference, spec: Spec, fields: Collection[str], rules: Collection[str]) -> Claims:
    """`fields` and `rules` name what representation and judgment found right."""
    program = spec.program
    masks = {field.name: field.mask for field in program.blueprint.fields if field.offsets}
    owners = {true: [name for name in masks if masks[name] & mask] for true, mask in reference.masks.items()}
    items = {
        Item(true): Claim(
            frozenset(names), true in fields, _hash(*(shape_of(program.fields[n]) for n in names))
        )
        for true, names in owners.items()
        if names
    }
    owning = {name for names in owners.values() for name in names}
    strays = tuple(name for name in masks if name not in owning and program.fields[name].role != "constant")
    tracing = _Tracing(reference, program, {**owners, OUTPUT: list(program.blueprint.inputs)}, rules)
    return Claims(spec, items | tracing.claims(), strays, _padding(reference, program, tracing.active))


def _padding(reference: Reference, program: Program, active: Collection[int]) -> int:
    rules = program.blueprint.rules
    idle = Counter(code_of(rule) for index, rule in enumerate(rules) if index not in active)
    working = {code_of(rules[index]) for index in active}
    # A rule that only prints has no code beyond its condition, and is no repeat of another such.
    repeats = sum(count - (code not in working) for code, count in idle.items() if code.count("\n") > 1)
    return repeats + max(0, idle.total() - repeats - len(reference.truth.blueprint.rules))


def _hash(*parts: object) -> int:
    return hash(repr(sorted(map(repr, parts))))


class _Tracing:
    def __init__(
        self, reference: Reference, program: Program, owners: Mapping[str, list[str]], right: Collection[str]
    ) -> None:
        self.active: set[int] = set()
        self._reference, self._owners, self._right = reference, owners, right
        self._tracer = Tracer(program, reference.patience)
        self._runs: dict[int, tuple[Files, list[tuple[int, frozenset[str]]]]] = {}
        for case in sorted(reference.predictable) if program.blueprint.rules else ():
            self._tracer.changes = []
            written = reference.family.predict(self._tracer, reference.cases[case].invocation) or {}
            self._runs[case] = written, self._tracer.changes
            self.active.update(index for index, _ in self._tracer.changes)

    def claims(self) -> dict[Item, Claim]:
        found = {item: self._claim(item) for item in self._reference.checks if self._runs}
        return {item: claim for item, claim in found.items() if claim.entries}

    def _claim(self, item: Item) -> Claim:
        """To leave a variable as it was, or as it would be without the true rule, is to say nothing of that rule."""
        reference, right = self._reference, item.name in self._right
        spoken: dict[int, set[str]] = defaultdict(set)
        answers = []
        assert item.rule is not None
        for check in reference.checks[item]:
            case, written = reference.cases[check.case], self._runs[check.case][0]
            moved = reference.apart(case.invocation, written, {}, check.bits)
            if right or moved:
                effect = reference.apart(
                    case.invocation, written, reference.lacking(item.rule, check.case), check.bits
                )
                spoken[check.case] |= effect if right else effect & moved
            answers += [
                (check.case, _masked(case.after(name, written), mask)) for name, mask in check.bits.items()
            ]
        entries = self._behind(spoken)
        if right and not entries:
            entries = self._behind({check.case: self._owners.keys() for check in reference.checks[item]})
        return Claim(frozenset(entries), right, _hash(*answers))

    def _behind(self, targets: Mapping[int, Collection[str]]) -> set[int]:
        found: set[int] = set()
        for case, names in targets.items():
            self._tracer.changes = self._runs[case][1]
            found |= (
                self._tracer.behind([own for name in names for own in self._owners[name]]) if names else set()
            )
        return found


def _masked(file: bytes | None, mask: int) -> int:
    return hash(int.from_bytes(file or b"", "little") & mask)
