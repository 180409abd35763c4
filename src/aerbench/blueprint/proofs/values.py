"""What a variable holds when its contents are unknown.

Arrays are spelt out item by item, since the solver's own theory of them is a hundred times slower here.
"""

from dataclasses import dataclass, field

from aerbench.blueprint.proofs.arithmetic import extended
from aerbench.blueprint.proofs.terms import ZERO, Term, Terms, word


@dataclass(eq=False)
class Items:
    """An array of known length."""

    items: list[Term]

    @property
    def length(self) -> Term:
        return word(len(self.items))

    def at(self, terms: Terms, place: Term) -> Term:
        found = ZERO
        for number, item in enumerate(self.items):
            found = terms.choice(terms.equal(place, word(number)), item, found)
        return found

    def put(self, terms: Terms, place: Term, new: Term, when: Term) -> None:
        self.items = [
            terms.choice(terms.both(when, terms.equal(place, word(number))), new, item)
            for number, item in enumerate(self.items)
        ]


@dataclass(eq=False)
class AnyBytes:
    """An input of any bytes. Each read is a new unknown, unless its place turns out to be an earlier read's."""

    name: str
    length: Term
    reads: dict[Term, Term] = field(default_factory=dict)

    def at(self, terms: Terms, place: Term) -> Term:
        if place not in self.reads:
            byte = extended(terms, terms.unknown(f"byte.{self.name}.{len(self.reads)}"), 8, signed=False)
            for earlier, value in self.reads.items():
                byte = terms.choice(terms.equal(place, earlier), value, byte)
            self.reads[place] = byte
        return self.reads[place]


@dataclass(frozen=True)
class OneOf:
    """An input that is one of some words."""

    index: Term
    words: tuple[bytes, ...]


Array = Items | AnyBytes
Value = Term | Array | OneOf
