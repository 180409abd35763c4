"""A program with one field or rule as another version has it."""

from dataclasses import replace
from functools import partial

from aerbench.blueprint.entries import check_field, check_rule, rule_label
from aerbench.blueprint.errors import Flaw
from aerbench.blueprint.library import attempt, field_label
from aerbench.blueprint.model import Field, Rule
from aerbench.blueprint.program import Program
from aerbench.blueprint.variants import Variant

_CHANGE = "as another version has it".__str__


def with_rule(program: Program, index: int, rule: Rule) -> Variant | None:
    """None if it doesn't build there."""
    checked, blueprint = attempt(partial(check_rule, program.library, rule, index)), program.blueprint
    if isinstance(checked, Flaw) or not checked.rule:
        return None
    rules = (*blueprint.rules[:index], rule, *blueprint.rules[index + 1 :])
    rebuilt = partial(replace, blueprint, rules=rules)
    return Variant(rule_label(rule), _CHANGE, rebuilt, (index,), (checked.rule.function,))


def with_field(program: Program, field: Field) -> Variant | None:
    """In place of the field of its name. None if it doesn't build there."""
    shared = next((each for each in program.unit.shared if each.name == field.name), None)
    if shared is None or shared.count != (field.count or 0):
        return None
    checked, blueprint = attempt(partial(check_field, program.library, field, shared.var)), program.blueprint
    if isinstance(checked, Flaw):
        return None
    functions = tuple(entry.function for entry in (checked.loader, checked.storer, checked.sealer) if entry)
    fields = tuple(field if each.name == field.name else each for each in blueprint.fields)
    rebuilt = partial(replace, blueprint, fields=fields)
    return Variant(
        field_label(field.name), _CHANGE, rebuilt, (), functions, fields=(field,), outside_rules=True
    )
