"""Whether a frozen transform destroys gain on tasks that nobody has searched."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from aerbench.lab.evolution.evaluator import ByTask
from aerbench.lab.evolution.terms import Rule
from aerbench.stats.sign_flips import sign_flip_p

_HOPELESS = 1.28
"""Standard errors under eta. To give up early can only make a false confirmation rarer."""


@dataclass(frozen=True)
class Decision:
    confirmed: bool
    look: int
    p_value: float
    level: float | None


def decide(
    destroyed: Callable[[int], ByTask], *, looks: int, eta: float, alpha: float, rule: Rule
) -> Decision:
    """`destroyed` gives each task's value, on more tasks at each look. `alpha` is this round's, and the looks share it.

    Under a harmless transform the two protocols could be exchanged, so each value could as well have the other sign.
    """
    level = alpha / looks if rule == "test" else None
    for look in range(looks):
        values = destroyed(look)
        estimate, both_sides = float(values.mean()), sign_flip_p(values)
        p_value = both_sides / 2 if estimate > 0 else 1 - both_sides / 2
        if estimate >= eta - 1e-9 and (level is None or p_value <= level):
            return Decision(True, look, p_value, level)
        if estimate + _HOPELESS * float(values.std(ddof=1)) / math.sqrt(len(values)) < eta:
            break
    return Decision(False, look, p_value, level)
