"""A program with one thing changed, made without building it again."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from aerbench.blueprint.interpreter import Patch, compiled_patch
from aerbench.blueprint.model import Blueprint, Field
from aerbench.blueprint.tree import Function


@dataclass(frozen=True)
class Variant:
    subject: str
    """What is changed, such as `rule falls_ill`."""
    describe: Callable[[], str]
    blueprint: Callable[[], Blueprint]
    """The whole changed blueprint, which builds to a program that behaves as this does."""
    rules: tuple[int, ...] = ()
    """The rules that may now behave differently."""
    functions: tuple[Function, ...] = ()
    """These take the place of the functions of the same names."""
    condition: ast.expr | None = None
    """The `when` of the changed rule, where the change is in one rule's own text."""
    order: dict[int, int] = field(default_factory=dict)
    """By the index of a rule, the rule that runs in its turn."""
    fields: tuple[Field, ...] = ()
    """The fields, as they now are, that may be loaded or stored differently."""
    outside_rules: bool = False
    """Whether code that is no rule may behave differently."""

    def __str__(self) -> str:
        return f"{self.subject}: {self.describe()}"

    @cached_property
    def patch(self) -> Patch:
        return compiled_patch(self.functions, self.order)

    def in_turn(self, rules: Sequence[int]) -> list[int]:
        """These rules, in the order in which it runs them."""
        turns = {rule: turn for turn, rule in self.order.items()}
        return sorted(rules, key=lambda rule: turns.get(rule, rule))
