"""What the text of a generated rule says: the bounds of its condition, its clamps and its assignments."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeGuard

from aerbench.blueprint import Rule


@dataclass(frozen=True)
class Bound:
    """Holds where the variable is at `edge` or beyond it, upwards or downwards."""

    name: str
    edge: int
    upwards: bool

    def inside(self, values: range) -> range:
        """The values that satisfy it, from the edge outwards."""
        return range(self.edge, values.stop) if self.upwards else range(self.edge, values.start - 1, -1)

    def outside(self, values: range) -> range:
        """The values that don't, from the edge outwards."""
        return Bound(self.name, self.edge + (-1 if self.upwards else 1), not self.upwards).inside(values)


@dataclass(frozen=True)
class Shape:
    bounds: tuple[Bound, ...]
    choices: dict[str, str]
    """The inputs that must have one value."""
    clamps: dict[str, range]
    settings: dict[str, int]
    """The variables that it sets to a constant."""
    lowered: set[str]


@lru_cache(4096)
def shape_of(rule: Rule) -> Shape:
    """For a condition that is a conjunction of thresholds, flags and choices, as generated ones are."""
    condition = ast.parse(rule.when, mode="eval").body
    bounds, choices = [], {}
    for atom in condition.values if _is_conjunction(condition) else [condition]:
        match atom:
            case ast.Constant(True):
                pass
            case ast.Name(name):
                bounds.append(Bound(name, 1, upwards=True))
            case ast.UnaryOp(ast.Not(), ast.Name(name)):
                bounds.append(Bound(name, 0, upwards=False))
            case ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(str(choice))]):
                choices[name] = choice
            case ast.Compare(ast.Name(name), [operator], [ast.Constant(int(limit))]) if (
                type(operator) in _EDGES
            ):
                step, upwards = _EDGES[type(operator)]
                bounds.append(Bound(name, limit + step, upwards))
            case _:
                raise ValueError(f"rule {rule.name}: no probes are known for `{ast.unparse(atom)}`")
    return Shape(tuple(bounds), choices, *_effects(rule))


_EDGES = {ast.Gt: (1, True), ast.GtE: (0, True), ast.Lt: (-1, False), ast.LtE: (0, False)}


def _is_conjunction(node: ast.expr) -> TypeGuard[ast.BoolOp]:
    return isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And)


def _effects(rule: Rule) -> tuple[dict[str, range], dict[str, int], set[str]]:
    clamps, settings, lowered = {}, {}, set()
    for statement in ast.parse(rule.do).body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("clamp"), [_, low, high])):
                clamps[name] = range(ast.literal_eval(low), ast.literal_eval(high) + 1)
            case ast.Assign([ast.Name(name)], ast.Constant(int(value))):
                settings[name] = value
            case ast.AugAssign(ast.Name(name), ast.Sub()):
                lowered.add(name)
    return clamps, settings, lowered
