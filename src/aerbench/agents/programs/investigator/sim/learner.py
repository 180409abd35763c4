"""The loop: find a trial that the theory gets wrong, propose laws, keep the best, prune, and try again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from .lab import Trial
from .proposals import measure_amounts, propose_amount, propose_message, propose_setting
from .rules import Add, Law, Point, Say
from .theory import Theory

_FIRST_TRIALS = 60
_CLEAN_TRIALS = 100
_CLEAN_TRIALS_PER_VARIABLE = 6
_PATIENCE = 9
"""Failed proposals before a channel is given up, so that it can't use up the budget of the others."""
_FRESH_START = 3
"""After each so many failures a channel's laws are dropped, as a wrong one may be in the way."""


def learn(theory: Theory) -> None:
    lab = theory.lab
    for _ in range(_FIRST_TRIALS):
        lab.trial(lab.draw())
    failures: Counter[str] = Counter()
    while True:
        for name in theory.channels:
            _settle(theory, name, failures)
        if not _surprised(theory, [name for name in theory.channels if failures[name] < _PATIENCE]):
            return


def _settle(theory: Theory, name: str, failures: Counter[str]) -> None:
    best = theory.laws[name]
    while failures[name] < _PATIENCE and (errors := theory.errors(name, theory.laws[name])):
        if not _improve(theory, name, theory.lab.random.choice(errors)):
            failures[name] += 1
            if failures[name] % _FRESH_START == 0:
                best = min(best, theory.laws[name], key=lambda laws: len(theory.errors(name, laws)))
                theory.laws[name] = best if failures[name] == _PATIENCE else []


def _surprised(theory: Theory, channels: Sequence[str]) -> bool:
    """Draws fresh trials until one is mispredicted, or enough aren't."""
    lab = theory.lab
    baselines = {name: theory.baselines(name, theory.laws[name]) for name in theory.numbers}
    for _ in range(_CLEAN_TRIALS + _CLEAN_TRIALS_PER_VARIABLE * len(lab.ranges)):
        trial = lab.trial(lab.draw())
        if not all(
            theory.explains(name, theory.laws[name], baselines.get(name, {}), trial) for name in channels
        ):
            return True
    return False


def _proposals(theory: Theory, name: str, trial: Trial) -> Iterator[Law]:
    if not name:
        return propose_message(theory, trial)
    return (propose_setting if name in theory.switches else propose_amount)(theory, name, trial)


def _improve(theory: Theory, name: str, trial: Trial) -> bool:
    laws = theory.laws[name]
    options = [(merged(laws, law), law) for law in _proposals(theory, name, trial)]
    if not options:
        return False
    better, law = min(options, key=lambda option: _cost(theory, name, *option))
    if name and len(theory.errors(name, better)) >= len(theory.errors(name, laws)):
        return False
    if not name and any(
        law.condition.holds(seen.point) and not _says(law, seen) for seen in theory.lab.trials
    ):
        return False
    theory.laws[name] = _pruned(theory, name, better) if name else better
    for amount in () if name else list(measure_amounts(theory, law.condition)):
        theory.laws[amount.effect.name] = merged(theory.laws[amount.effect.name], amount)
    return True


def _says(law: Law, trial: Trial) -> bool:
    return isinstance(law.effect, Say) and law.effect.line in trial.lines


def _cost(theory: Theory, name: str, laws: Sequence[Law], new: Law) -> tuple[int, int, bool]:
    """Errors decide. Then fewer plans that move the number, then a law that sleeps in a new game."""
    baselines = theory.baselines(name, laws) if name in theory.numbers else {}
    at_start = new.condition.holds(Point(theory.lab.start, new.condition.plan))
    return len(theory.errors(name, laws)), sum(map(bool, baselines.values())), at_start


def merged(laws: Sequence[Law], new: Law) -> list[Law]:
    """Amounts under one condition are summed, so that a later measurement corrects an earlier one."""
    for old in laws:
        if old.condition == new.condition and isinstance(old.effect, Add) and isinstance(new.effect, Add):
            rest, amount = [law for law in laws if law is not old], old.effect.amount + new.effect.amount
            return [*rest, replace(new, effect=Add(new.effect.name, amount))] if amount else rest
    return [*laws, new]


def _pruned(theory: Theory, name: str, laws: list[Law]) -> list[Law]:
    errors = len(theory.errors(name, laws))
    for law in laws[:-1]:
        rest = [other for other in laws if other is not law]
        if (count := len(theory.errors(name, rest))) <= errors:
            laws, errors = rest, count
    return laws
