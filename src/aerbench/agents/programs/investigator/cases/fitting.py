"""The simplest effects and messages that explain some trials, if any do."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..sim.lab import Trial
from ..sim.rules import Add, Copy, Effect, Say, Set, Written
from .variables import Variables

_ENDS_IN_A_NUMBER = re.compile(r"(.*) (-?\d+)")


@dataclass(frozen=True)
class Case:
    effects: tuple[Effect, ...]
    messages: tuple[Effect, ...]


def fit(trials: Sequence[Trial], variables: Variables) -> Case | None:
    effects = []
    for name in variables.ranges:
        if any(trial.after[name] != trial.point.values[name] for trial in trials):
            if not (effect := next(_effects(name, trials, variables), None)):
                return None
            effects.append(effect)
    if len({len(trial.lines) for trial in trials}) > 1:
        return None
    messages = [next(_messages(place, trials), None) for place in range(len(trials[0].lines))]
    return None if None in messages else Case(tuple(effects), tuple(filter(None, messages)))


def _effects(name: str, trials: Sequence[Trial], variables: Variables) -> Iterator[Effect]:
    moves = [(trial.point.values[name], trial.after[name]) for trial in trials]
    afters, values = {after for _, after in moves}, variables.ranges[name]
    if variables.is_amount(name):
        step, top = max((after - before for before, after in moves), key=abs), max(afters)
        if name in variables.clamped:
            if all(after == max(0, min(before + step, values[-1])) for before, after in moves):
                yield Add(name, step)
            return
        for source in filter(variables.is_amount, variables.ranges):
            if all(trial.after[name] == trial.point.values[source] for trial in trials):
                yield Copy(name, source, 0)
        if all(after == max(0, before + step) for before, after in moves) and (
            len(afters) > 1 or len(moves) == 1
        ):
            yield Add(name, step) if step > 0 else Written(name, f"max({{0}}{name} - {-step}, 0)")
        rise = max(after - before for before, after in moves)
        if len(afters) > 1 and all(after == min(before + rise, top) for before, after in moves):
            yield Written(name, f"min({{0}}{name} + {rise}, {top})")
    if len(afters) == 1:
        yield Set(name, min(afters))
    elif all(after == (not before) for before, after in moves):
        yield Written(name, f"0 if {{0}}{name} else 1")


def _messages(place: int, trials: Sequence[Trial]) -> Iterator[Effect]:
    lines = [trial.lines[place] for trial in trials]
    if found := _ENDS_IN_A_NUMBER.fullmatch(lines[0]):
        for name in trials[0].after:
            if all(
                line == f"{found[1]} {trial.after[name]}" for line, trial in zip(lines, trials, strict=True)
            ):
                yield Written("", f"print({json.dumps(found[1])}, {{0}}{name})")
    elif len(set(lines)) == 1:
        yield Say(lines[0])
