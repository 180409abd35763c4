"""Reads a description of jobs, such as `every order of Harlow (except those at Graz)`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from aerbench.models.scripted.reading.results import Row

_NAMED = re.compile(r" (of|at) (?!least|most)([\w-]+)")
_SIZED = re.compile(r"(more than|at least|at most|fewer than) (\d{1,9})")
_ANY = 10**9


@dataclass(frozen=True)
class Scope:
    fields: frozenset[tuple[str, str]]
    quantities: range
    excepted: "Scope | None"

    def covers(self, job: Row) -> bool:
        fits = job["quantity"] in self.quantities and all(job[name] == value for name, value in self.fields)
        return fits and not (self.excepted and self.excepted.covers(job))


@lru_cache(maxsize=4096)
def scope_of(text: str) -> Scope:
    text, _, excepted = text.partition("(")
    fields = frozenset(("client" if word == "of" else "place", name) for word, name in _NAMED.findall(text))
    bounds = {words: int(number) for words, number in _SIZED.findall(text)}
    least = bounds.get("at least", bounds.get("more than", 0) + 1)
    beyond = bounds.get("fewer than", bounds.get("at most", _ANY) + 1)
    return Scope(fields, range(least, beyond), scope_of(excepted) if excepted else None)
