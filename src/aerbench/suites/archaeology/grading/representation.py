"""Representation: which fields of a specification decode to the true values, aligned by their bytes."""

from collections.abc import Sequence
from dataclasses import replace

from aerbench.blueprint import Field, Program, build_leniently
from aerbench.suites.archaeology.grading.credit import Marks
from aerbench.suites.archaeology.hidden import HiddenTests
from aerbench.suites.archaeology.spec import Spec


def mark_representation(truth: Program, tests: HiddenTests, spec: Spec) -> Marks:
    true_fields = [field for field in truth.blueprint.fields if field.name in tests.field_weights]
    true_values, claimed_values = (
        _decoded(truth, tests.probe_files),
        _decoded(spec.program, tests.probe_files),
    )
    right: set[str] = set()
    false_claims = spec.overlapping
    for claim in spec.program.blueprint.fields:
        mask = claim.mask
        touched = [field for field in true_fields if field.mask & mask]
        matches = {
            field.name
            for field in touched
            if field.role != "checksum" and _agree(field, true_values[field.name], claimed_values[claim.name])
        }
        if matches - right:
            right |= matches
        elif not _is_harmless(claim, touched):
            false_claims += 1
    for field in true_fields:
        if field.role == "checksum" and _signs(spec.program, field, tests.probe_files):
            right.add(field.name)
    return Marks(tests.field_weights, frozenset(right), false_claims)


def _is_harmless(claim: Field, touched: Sequence[Field]) -> bool:
    """Sealed state owns no bytes, a constant may own spare ones, and the checksum is judged on its formula."""
    if claim.role == "checksum":
        return bool(touched) and all(field.role == "checksum" for field in touched)
    return claim.offset is None or (claim.role == "constant" and not touched)


def _decoded(program: Program, files: Sequence[bytes]) -> dict[str, list[object]]:
    machine = program.machine(forgiving=True)
    values: dict[str, list[object]] = {field.name: [] for field in program.blueprint.fields}
    for file in files:
        machine.reset()
        machine.load(file)
        for name, column in values.items():
            column.append(machine[name])
    return values


def _agree(field: Field, truth: Sequence[object], claimed: Sequence[object]) -> bool:
    """No experiment can fix the zero or the direction of a variable that no screen shows."""
    pairs = [(a, b) for a, b in zip(truth, claimed, strict=True) if isinstance(a, int) and isinstance(b, int)]
    if field.shown_as or not pairs:
        return truth == claimed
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
