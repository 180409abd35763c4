"""A program's variables and rules, before they are given a file format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from aerbench.blueprint import Field, Rule
from aerbench.suites.archaeology.world import Mutation


@dataclass(frozen=True)
class Variable:
    field: Field
    values: range
    about: str


@dataclass(frozen=True)
class Part:
    """A program is one, or at a greater scale several that hear the same words and share nothing else."""

    variables: tuple[Variable, ...]
    scratch: tuple[str, ...]
    """Variables that each step sets before it reads them."""
    rules: tuple[Rule, ...]
    display: tuple[str, ...] = ()
    """Lines of code that print, after each step."""
    mutations: tuple[Mutation, ...] = ()

    @property
    def ranges(self) -> Mapping[str, range]:
        return {variable.field.name: variable.values for variable in self.variables}

    def numbered(self, number: int) -> "Part":
        """With names, labels and messages of its own."""
        names = {*self.ranges, *self.scratch}

        def own(code: str) -> str:
            code = re.sub(
                r"'[^']*'|\"[^\"]*\"|\w+", lambda word: word[0] + f"_{number}" * (word[0] in names), code
            )
            return re.sub(r"print\(.", lambda start: f"{start[0]}({number}) ", code)

        def renamed(field: Field) -> Field:
            return replace(
                field, name=own(field.name), shown_as=field.shown_as and f"{field.shown_as} {number}"
            )

        return Part(
            tuple(replace(each, field=renamed(each.field)) for each in self.variables),
            tuple(map(own, self.scratch)),
            tuple(Rule(f"{r.name}_{number}", r.command, own(r.when), own(r.do)) for r in self.rules),
            tuple(map(own, self.display)),
            tuple(replace(each, subject=f"{each.subject}_{number}") for each in self.mutations),
        )


def joined(parts: Sequence[Part]) -> Part:
    parts = [parts[0], *(part.numbered(number) for number, part in enumerate(parts[1:], 2))]
    return Part(
        tuple(each for part in parts for each in part.variables),
        tuple(each for part in parts for each in part.scratch),
        tuple(each for part in parts for each in part.rules),
        tuple(each for part in parts for each in part.display),
        tuple(each for part in parts for each in part.mutations),
    )


def changed_rules(base: Sequence[Rule], new: Sequence[Rule]) -> tuple[Mutation, ...]:
    old = {rule.name: rule for rule in base}
    return tuple(
        Mutation("rule" if rule.name in old else "new rule", rule.name, f"{rule.when}: {rule.do}")
        for rule in new
        if rule != old.get(rule.name)
    )
