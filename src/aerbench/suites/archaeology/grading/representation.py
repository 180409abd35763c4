"""Representation: which fields of a specification decode to the true values, aligned by their bytes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from aerbench.blueprint import Field, Program, build_leniently
from aerbench.suites.archaeology.grading.credit import Marks
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.spec import Spec


@dataclass(frozen=True)
class _Item:
    """One stored integer. Items are what is aligned, so an array and its items listed apart are one claim."""

    field: Field
    index: int
    values: Sequence[int]

    @property
    def bits(self) -> Iterator[int]:
        field = self.field
        one = replace(field, offset=0, count=None).mask
        return (8 * field.offsets[self.index] + bit for bit in range(8 * field.size) if one >> bit & 1)


def mark_representation(truth: Program, tests: HiddenTests, spec: Spec) -> Marks:
    length = min(map(len, tests.probe_files))
    true_items = [item for item in _items(truth, tests.probe_files) if item.field.name in tests.field_weights]
    owners = {bit: number for number, item in enumerate(true_items) for bit in item.bits}
    claims: dict[Field, list[_Item]] = defaultdict(list)
    for item in _items(spec.program, tests.probe_files):
        claims[item.field] += [item] if item.field.offsets[item.index] < length else []
    matched: set[int] = set()
    false_claims = spec.overlapping
    for claim, items in claims.items():
        wrong, before = 0, len(matched)
        for item in items:
            near = {owners[bit] for bit in item.bits if bit in owners}
            matches = {number for number in near if _agree(true_items[number], item)} - matched
            matched |= matches
            wrong += not matches and not _is_harmless(claim, [true_items[number].field for number in near])
        # An array that finds nothing is one false claim. One that finds something answers for each of its items.
        false_claims += (
            wrong if len(matched) > before else bool(wrong or not (items or _is_harmless(claim, ())))
        )
    missed = {item.field.name for number, item in enumerate(true_items) if number not in matched}
    signed = {
        item.field.name
        for item in true_items
        if item.field.role == "checksum" and _signs(spec.program, item.field, tests.probe_files)
    }
    return Marks(tests.field_weights, frozenset(tests.field_weights.keys() - missed | signed), false_claims)


def _is_harmless(claim: Field, touched: Sequence[Field]) -> bool:
    """A constant may own spare bytes, and the checksum is judged on its formula."""
    if claim.role == "checksum":
        return bool(touched) and all(field.role == "checksum" for field in touched)
    return claim.role == "constant" and not touched


def _items(program: Program, files: Sequence[bytes]) -> Iterator[_Item]:
    """Sealed state owns no bytes, so it has none."""
    machine = program.machine(forgiving=True)
    rows: dict[Field, list[list[int]]] = {field: [] for field in program.blueprint.fields if field.offsets}
    for file in files:
        machine.reset()
        machine.load(file)
        for field, values in rows.items():
            values.append(machine[field.name] if field.count else [machine[field.name]])
    for field, values in rows.items():
        yield from (_Item(field, index, column) for index, column in enumerate(zip(*values, strict=True)))


def _agree(truth: _Item, claim: _Item) -> bool:
    """No experiment can fix the zero or the direction of a variable that no screen shows."""
    if truth.field.role == "checksum":
        return False
    if truth.field.shown_as:
        return truth.values == claim.values
    pairs = list(zip(truth.values, claim.values, strict=True))
    return len({a - b for a, b in pairs}) == 1 or len({a + b for a, b in pairs}) == 1


def _signs(program: Program, checksum: Field, files: Sequence[bytes]) -> bool:
    """Whether the claimed checksums alone mend each file after the true one is spoilt."""
    claims = tuple(field for field in program.blueprint.fields if field.role == "checksum")
    machine = build_leniently(replace(program.blueprint, fields=claims, rules=()))[0].machine(forgiving=True)
    for file in files:
        spoilt = (int.from_bytes(file, "little") ^ checksum.mask).to_bytes(len(file), "little")
        machine.load(spoilt)
        if machine.store(spoilt) != file:
            return False
    return True
