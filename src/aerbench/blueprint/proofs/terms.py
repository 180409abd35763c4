"""Formulas as SMT-LIB text, and the solver that takes them.

Text, since the solver's Python objects cost thirty times as much to make.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from aerbench.blueprint.runtime import wrap

Term = str
"""A literal, or the name of an unknown or of a definition. Equal terms have equal names."""

TRUE, FALSE = "true", "false"
_EFFORT = 20_000_000
"""In the solver's own units, a few seconds' worth. Unlike a timeout, it gives one answer on every machine."""
_MOST_TERMS = 5_000
"""The solver doesn't count its effort while it reads a formula, so size has a limit of its own."""
_AT_LIMIT = "the solver reached its limit"
_CHECK = "(check-sat-using (then simplify propagate-values solve-eqs bit-blast aig sat))"
_FOLDED = {"bvadd": int.__add__, "bvsub": int.__sub__, "bvmul": int.__mul__}


class GaveUp(Exception):
    """Neither a proof nor a counterexample was found."""


def word(value: int) -> Term:
    return f"#x{value % 2**64:016x}"


def known(term: Term) -> int | None:
    return wrap(int(term[2:], 16)) if term.startswith("#x") else None


ZERO, ONE = word(0), word(1)


class Terms:
    def __init__(self) -> None:
        self._names: dict[tuple[str, ...], Term] = {}
        self._made: dict[Term, tuple[int, tuple[str, ...]]] = {}
        """Each definition's place in order, and its operator and operands. An unknown has none."""
        self._truths: dict[Term, Term] = {}

    def unknown(self, name: str) -> Term:
        self._made.setdefault(name, (len(self._made), ()))
        return name

    def make(self, *parts: str) -> Term:
        if parts not in self._names:
            self._names[parts] = name = f"t{len(self._made)}"
            self._made[name] = len(self._made), parts
        return self._names[parts]

    def apply(self, operator: str, left: Term, right: Term) -> Term:
        if operator in _FOLDED and (a := known(left)) is not None and (b := known(right)) is not None:
            return word(_FOLDED[operator](a, b))
        return self.make(operator, left, right)

    def both(self, *terms: Term) -> Term:
        return self._joined("and", terms, TRUE, FALSE)

    def either(self, *terms: Term) -> Term:
        return self._joined("or", terms, FALSE, TRUE)

    def _joined(self, operator: str, terms: Sequence[Term], idle: Term, decisive: Term) -> Term:
        if decisive in terms:
            return decisive
        left = [term for term in dict.fromkeys(terms) if term != idle]
        return self.make(operator, *left) if left[1:] else left[0] if left else idle

    def negated(self, term: Term) -> Term:
        return FALSE if term == TRUE else TRUE if term == FALSE else self.make("not", term)

    def equal(self, left: Term, right: Term) -> Term:
        if left == right or left[0] == right[0] == "#":
            return TRUE if left == right else FALSE
        return self.make("=", left, right)

    def differ(self, left: Term, right: Term) -> Term:
        return self.negated(self.equal(left, right))

    def less(self, left: Term, right: Term) -> Term:
        if (a := known(left)) is not None and (b := known(right)) is not None:
            return TRUE if a < b else FALSE
        return self.make("bvslt", left, right)

    def within(self, term: Term, low: int, high: int) -> Term:
        return self.negated(self.either(self.less(term, word(low)), self.less(word(high), term)))

    def choice(self, test: Term, yes: Term, no: Term) -> Term:
        if test in (TRUE, FALSE) or yes == no:
            return yes if test == TRUE else no
        return self.make("ite", test, yes, no)

    def number(self, truth: Term) -> Term:
        term = self.choice(truth, ONE, ZERO)
        self._truths[term] = truth
        return term

    def truth(self, number: Term) -> Term:
        return self._truths.get(number) or self.differ(number, ZERO)

    def needs(self, terms: Iterable[Term]) -> set[Term]:
        """The unknowns and definitions that these stand on."""
        queue, found = list(terms), set()
        for term in queue:
            if term in self._made and term not in found:
                found.add(term)
                queue += self._made[term][1][1:]
        return found

    def solve(self, claim: Term, wanted: Sequence[Term] = ()) -> list[int] | None:
        """Values of the wanted words with which the claim holds, or None where it is proved that it never does."""
        if claim == FALSE:
            return None
        needed = sorted(self.needs([claim, *wanted]), key=self._made.__getitem__)
        if len(needed) > _MOST_TERMS:
            raise GaveUp("the question is too large for the solver")
        asked = [f"wanted{number}" for number in range(len(wanted))]
        unknowns = [*asked, *(name for name in needed if not self._made[name][1])]
        lets = [f"(let (({name} ({' '.join(parts)})))" for name in needed if (parts := self._made[name][1])]
        whole = f"(and {claim} {' '.join(f'(= {name} {term})' for name, term in zip(asked, wanted, strict=True))})"
        declared = (f"(declare-const {name} (_ BitVec 64))" for name in unknowns)
        answer = self._say("(push)", *declared, "(assert", *lets, whole, ")" * len(lets) + ")", _CHECK)
        values = self._say(f"(get-value ({' '.join(asked)}))") if wanted and answer == "sat" else ""
        self._say("(pop)")
        if answer not in ("sat", "unsat"):
            raise GaveUp(_AT_LIMIT)
        return (
            [wrap(int(digits, 16)) for digits in re.findall(r" #x(\w{16})\)", values)]
            if answer == "sat"
            else None
        )

    def _say(self, *commands: str) -> str:
        import z3

        try:
            return str(z3.Z3_eval_smtlib2_string(self._context.ref(), "\n".join(commands))).strip()
        except z3.Z3Exception as error:
            if not re.search("canceled|resource limit", str(error)):
                raise
            del self._context
            raise GaveUp(_AT_LIMIT) from None

    @cached_property
    def _context(self) -> Any:
        import z3

        context = z3.Context()
        z3.Z3_eval_smtlib2_string(context.ref(), f"(set-option :rlimit {_EFFORT})")
        return context
