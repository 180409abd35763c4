"""How many tasks a paired comparison needs. `variance` is that of the difference on one task."""

import math

from scipy.special import ndtri

from aerbench.core.errors import InputError
from aerbench.stats.intervals import check_share


def tasks_needed(effect: float, variance: float = 1 / 9, alpha: float = 0.05, power: float = 0.8) -> int:
    """By the normal approximation, which is hopeful under about 20 tasks."""
    _check_positive("the effect's size", abs(effect))
    return max(math.ceil((_reach(variance, alpha, power) / effect) ** 2 - 1e-9), fewest_tasks(alpha))


def smallest_effect(tasks: int, variance: float = 1 / 9, alpha: float = 0.05, power: float = 0.8) -> float:
    """The difference that so many tasks find with this power. Too few find none."""
    _check_positive("the number of tasks", tasks)
    reach = _reach(variance, alpha, power)
    return reach / math.sqrt(tasks) if tasks >= fewest_tasks(alpha) else math.inf


def fewest_tasks(alpha: float) -> int:
    """With fewer, even an arm that wins every task has a p-value of `alpha` or more."""
    return math.floor(math.log2(2 / alpha)) + 1


def _reach(variance: float, alpha: float, power: float) -> float:
    _check_positive("variance", variance)
    check_share("alpha", alpha)
    check_share("power", power)
    return float(ndtri(1 - alpha / 2) + ndtri(power)) * math.sqrt(variance)


def _check_positive(name: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise InputError(f"{name} is {value:g}. Give a number above 0.")
