"""Fits a hidden number's encoding, or its law of motion, to values seen before and after play."""

from collections import Counter
from collections.abc import Sequence

Moves = Sequence[tuple[int, int]]
"""Values before and after."""


def congruence(moves: Moves, modulus: int) -> tuple[int, int] | None:
    """The factor and step that give every move, where the modulus is a power of two."""
    first, after_first = moves[0]
    for before, after in moves:
        if (before - first) % 2:
            factor = (after - after_first) * pow(before - first, -1, modulus) % modulus
            step = (after - factor * before) % modulus
            return (factor, step) if all((factor * x + step) % modulus == y for x, y in moves) else None
    return None


def xor_key(moves_by_plan: Sequence[Moves]) -> int:
    """The key under which a byte best seems to take one step for each plan, then a clamp from 0 up."""
    return min(range(256), key=lambda key: _unexplained(moves_by_plan, key))


def _unexplained(moves_by_plan: Sequence[Moves], key: int) -> int:
    decoded = [[(before ^ key, after ^ key) for before, after in moves] for moves in moves_by_plan]
    ceiling = max(after for moves in decoded for _, after in moves)
    misses = 0
    for moves in decoded:
        steps = Counter(after - before for before, after in moves if 0 < after < ceiling)
        step = steps.most_common(1)[0][0] if steps else 0
        misses += sum(max(0, min(before + step, ceiling)) != after for before, after in moves)
    return misses
