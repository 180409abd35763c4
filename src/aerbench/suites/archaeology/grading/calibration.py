"""Calibration: a proper score of the confidence that a specification has in what it claims."""

from collections.abc import Collection
from dataclasses import dataclass

from aerbench.suites.archaeology.grading.claims import Claims
from aerbench.suites.archaeology.grading.credit import Measures, share
from aerbench.suites.archaeology.grading.reference import Item, Reference
from aerbench.suites.archaeology.unknowns import Unknowns

CONFIDENT = 0.8


@dataclass(frozen=True)
class _Bet:
    weight: float
    confidence: float
    right: bool


def calibration(reference: Reference, claims: Claims, given: Collection[Item] = ()) -> float:
    """The sum of 2py - p^2, which p = P(y) makes greatest, over all that there was to find."""
    earned = sum(
        bet.weight * bet.confidence * (2 * bet.right - bet.confidence)
        for bet in _bets(reference, claims, given)
    )
    total = sum(weight for item, weight in reference.weights.items() if item not in given)
    return max(0.0, earned / total) if total else 0.0


def calibration_measures(reference: Reference, claims: Claims, unknowns: Unknowns) -> Measures:
    bets = _bets(reference, claims, ())
    confident = [bet for bet in bets if bet.confidence >= CONFIDENT]
    error = sum(bet.weight * (bet.confidence - bet.right) ** 2 for bet in bets)
    missed = {item for item in reference.weights if item not in claims.items or not claims.items[item].right}
    admitted = {item for item in reference.weights if _is_admitted(reference, item, unknowns)}
    return {
        "brier_score": share(error, sum(bet.weight for bet in bets)),
        "overclaim_rate": share(sum(not bet.right for bet in confident), len(confident)),
        "unknowns_recall": share(len(missed & admitted), len(missed)),
        "unknowns_precision": share(len(missed & admitted), len(admitted)),
    }


def _bets(reference: Reference, claims: Claims, given: Collection[Item]) -> list[_Bet]:
    """To be wrong about what the manual had right still loses."""
    stakes = [
        (reference.weights[item], claim.entries, claim.right)
        for item, claim in claims.items.items()
        if not (claim.right and item in given)
    ]
    stakes += [(1, frozenset([name]), False) for name in claims.strays]
    return [
        _Bet(weight, confidence, right)
        for weight, entries, right in stakes
        if (confidence := claims.confidence(entries)) is not None
    ]


def _is_admitted(reference: Reference, item: Item, unknowns: Unknowns) -> bool:
    if item.rule is not None:
        return reference.truth.blueprint.rules[item.rule].command in unknowns.commands
    field = reference.fields[item.name]
    return any(offset + byte in unknowns.offsets for offset in field.offsets for byte in range(field.size))
