"""Whether any run can tell a variant from its program.

A proof is by induction: one step, from any state that a file can hold and with any sealed state, leaves the two alike,
and the program keeps the variables concerned within what a file can hold. Where sealed state spoils that, every run is
unrolled, which is a proof too, since sealed state starts afresh in each.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.program import Program
from aerbench.blueprint.proofs.execution import Execution
from aerbench.blueprint.proofs.situation import Scope, Situation, Witness
from aerbench.blueprint.proofs.terms import TRUE, GaveUp, Term, Terms
from aerbench.blueprint.variants import Variant

__all__ = ["Prover", "Scope", "Verdict", "Witness"]

_MOST_UNROLLED = 16
_MOST_RULES_UNROLLED = 20
"""With more, the solver can spend minutes before it reaches its limit."""


@dataclass(frozen=True)
class Verdict:
    equivalent: bool = False
    """Only ever by proof."""
    witnesses: Iterable[Witness] = ()
    """Runs that should tell the two apart, the plainest first. Each is worked out when it is asked for."""
    doubt: str = "the solver's runs don't tell them apart"


class Prover:
    def __init__(self, program: Program, interplay: Interplay, scope: Scope) -> None:
        self._program = program
        self._interplay = interplay
        self._scope = scope
        self._terms = Terms()
        self._sealed = {field.name for field in program.blueprint.fields if field.offset is None}
        self._loose: set[str] = set()
        """Stored variables that a step may leave with a value that no file holds."""
        self._kept: set[str] = set()

    def decide(self, variant: Variant) -> Verdict:
        if variant.outside_rules:
            return Verdict(doubt="the solver takes only rules")
        if self._program.beside_rules_and_codecs.writes & self._program.fields.keys():
            return Verdict(doubt="code that is no rule changes a field")
        try:
            questions = [part.rules for part in self._interplay.bearing_on(variant)]
            failed = next((each for each in questions if not self._holds(variant, each)), None)
            if failed is None:
                return Verdict(equivalent=True)
            situation = self._situation(any_step=False)
            truth, other, quiet = self._step(situation, variant, failed)
            claim = situation.difference(truth, other, self._sealed - self._shown)
            has_memory = self._loose or self._sealed.intersection(self._program.variables_of(failed))
            if has_memory and self._terms.solve(claim) is None:
                return self._unrolled(variant)
            return Verdict(witnesses=situation.witnesses(claim, quiet))
        except GaveUp as reason:
            return Verdict(doubt=str(reason))

    def _situation(self, *, any_step: bool) -> Situation:
        """The first step of a run, or else one at any point in it."""
        free = self._sealed | self._loose if any_step else set()
        return Situation(self._terms, self._program, self._scope, frozenset(free))

    def _step(
        self, situation: Situation, variant: Variant, rules: Sequence[int]
    ) -> tuple[Execution, Execution, Term]:
        """Both programs after one step, and when none of the other rules with a condition has fired."""
        command = self._program.blueprint.rules[rules[0]].command
        truth, other = situation.begin(), situation.begin(variant.functions)
        fired = situation.step(truth, command, rules)
        situation.step(other, command, variant.in_turn(rules))
        rivals = [when for index, when in fired.items() if index not in variant.rules and when != TRUE]
        return truth, other, self._terms.negated(self._terms.either(*rivals))

    def _holds(self, variant: Variant, rules: Sequence[int]) -> bool:
        while True:
            situation = self._situation(any_step=True)
            truth, other, _ = self._step(situation, variant, rules)
            claim = situation.difference(truth, other, self._sealed - self._remembered - self._shown)
            if self._terms.solve(claim) is not None:
                return False
            if self._scope.max_steps == 1 or self._are_kept(situation.stored_in(claim)):
                return True

    def _are_kept(self, names: Sequence[str]) -> bool:
        """Whether every step leaves these within what a file can hold. One that it doesn't becomes loose."""
        queue, assumed = list(names), set()
        for name in queue:
            if name in self._kept or name in assumed:
                continue
            assumed.add(name)
            for command, rules in self._program.commands.items():
                if writers := [index for index in rules if name in self._program.writes(index)]:
                    assumptions = self._keeps(command, writers[-1], name)
                    if assumptions is None:
                        self._loose.add(name)
                        return False
                    queue += assumptions
        self._kept |= assumed
        return True

    def _keeps(self, command: str, last_writer: int, name: str) -> list[str] | None:
        """The variables that must be storable before a step for this one to be after it. None if no such do."""
        anything = Situation(self._terms, self._program, self._scope, frozenset(self._program.fields))
        attempts = (
            (anything, [last_writer]),
            (self._situation(any_step=True), self._program.upstream(last_writer)),
        )
        for situation, rules in attempts:
            truth = situation.begin()
            situation.step(truth, command, rules)
            claim = situation.unstorable(truth, name)
            if self._terms.solve(claim) is None:
                return situation.stored_in(claim)
        return None

    def _unrolled(self, variant: Variant) -> Verdict:
        if len(self._program.blueprint.rules) > _MOST_RULES_UNROLLED:
            raise GaveUp("no single step tells them apart, and there are too many rules to try whole runs")
        situation = self._situation(any_step=False)
        truth, other = situation.begin(), situation.begin(variant.functions)
        for _ in range(min(self._scope.max_steps, _MOST_UNROLLED)):
            for command, when in situation.next_step():
                rules = self._program.commands[command]
                situation.step(truth, command, rules, when)
                situation.step(other, command, variant.in_turn(rules), when)
            claim = situation.difference(truth, other, self._sealed - self._shown)
            if self._terms.solve(claim) is not None:
                return Verdict(witnesses=situation.witnesses(claim, TRUE))
        if self._scope.max_steps > _MOST_UNROLLED:
            raise GaveUp(
                f"no run of up to {_MOST_UNROLLED} steps tells them apart, and longer ones weren't tried"
            )
        return Verdict(equivalent=True)

    @cached_property
    def _shown(self) -> set[str]:
        return self._sealed & self._program.beside_rules.reads

    @cached_property
    def _remembered(self) -> set[str]:
        """The sealed variables whose value before a step can matter. The others are scratch."""
        found = set()
        for command, rules in self._program.commands.items() if self._sealed else ():
            situation = self._situation(any_step=True)
            truth = situation.begin()
            situation.step(truth, command, list(self._opening(rules)))
            found |= situation.free_in(truth) & self._sealed
        return found

    def _opening(self, rules: Sequence[int]) -> Iterator[int]:
        """The rules before the first that plainly remembers. What they don't overwrite counts as remembered,
        which errs on the safe side and spares the solver the rest."""
        written: set[str] = set()
        for index in rules:
            if self._program.reads(index) & self._program.writes(index) & self._sealed - written:
                return
            written |= self._program.writes(index)
            yield index
