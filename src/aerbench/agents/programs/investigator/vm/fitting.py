"""Keeps the simplest hypothesis that explains every trial of an opcode."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from types import CodeType

from .bench import Bench
from .hypotheses import FLAGS, effects, guards
from .runtime import State, Variable
from .trials import Trial

_CITED = 6


@dataclass(frozen=True)
class Rule:
    name: str
    when: str
    do: str
    evidence: tuple[int, ...]


@dataclass(frozen=True)
class _Observed:
    fetched: State
    """The variables and the operands, as the opcode found them."""
    after: State
    stdout: str
    number: int

    @property
    def is_idle(self) -> bool:
        return not self.stdout and all(self.fetched[name] == value for name, value in self.after.items())

    def value_of(self, expression: str) -> int:
        return int(eval(_compiled(expression, "eval"), {}, self.fetched))

    def agrees(self, effect: str, names: Sequence[str]) -> bool:
        lines: list[str] = []
        state = {name: copy(value) for name, value in self.fetched.items()}
        exec(_compiled(effect, "exec"), {"print": lambda label, word: lines.append(f"{label} {word}")}, state)
        return lines == self.stdout.splitlines() and all(state[name] == self.after[name] for name in names)


@cache
def _compiled(text: str, mode: str) -> CodeType:
    code: CodeType = compile(text, "hypothesis", mode)
    return code


def fit_opcode(bench: Bench, op: int, trials: Sequence[Trial]) -> Rule | None:
    observed = [_observed(bench, trial) for trial in trials]
    active = [each for each in observed if not each.is_idle]
    for effect in _explanations(bench.names, active) if active else ():
        for guard in guards(bench.names):
            if all(
                each.agrees(effect, bench.names) if each.value_of(guard or "True") else each.is_idle
                for each in observed
            ):
                cited = (*active[: _CITED // 2], *observed[-_CITED // 2 :])
                when = f"op == {op}" + (guard and f" and {guard}")
                return Rule(f"op_{op}", when, effect, tuple(sorted({each.number for each in cited})))
    return None


def fit_decoy(bench: Bench, decoy: Variable, trials: Sequence[Trial]) -> Rule | None:
    for source in bench.variables:
        if source.role == "state" and source.size == 1:
            gaps = {decoy.read(trial.run.file) - source.read(trial.run.file) for trial in trials}
            if len(gaps) == 1:
                return Rule(
                    decoy.name, "True", f"{decoy.name} = {source.name} + {gaps.pop()}", decoy.evidence
                )
    return None


def _observed(bench: Bench, trial: Trial) -> _Observed:
    after = bench.read(trial.run.file)
    return _Observed(
        trial.fetched(bench) | trial.operands,
        {name: after[name] for name in bench.names},
        trial.run.stdout,
        trial.run.number,
    )


def _explanations(names: Sequence[str], active: Sequence[_Observed]) -> Iterator[str]:
    """Effects that are right wherever the opcode did something: first without the flags, then with each."""
    first, words = active[0], [name for name in names if name not in FLAGS]

    def example(expression: str, register: str) -> tuple[int, int]:
        return first.value_of(expression), first.after["regs"][first.fetched[register]]

    for effect in effects(names, max(each.after["status"] for each in active), example):
        if all(each.agrees(effect, words) for each in active):
            for flag in FLAGS if "result" in effect else ():
                effect = _with_flag(effect, flag, active) if flag in names else effect
            yield effect


def _with_flag(effect: str, flag: str, active: Sequence[_Observed]) -> str:
    options = (effect, *(f"{effect}; {flag} = {formula}" for formula in FLAGS[flag]))
    return next((text for text in options if all(each.agrees(text, [flag]) for each in active)), effect)
