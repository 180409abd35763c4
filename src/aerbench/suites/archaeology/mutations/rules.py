"""Mutations of rules: constants, thresholds and operators."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import replace

from aerbench.blueprint import Rule
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.world import Mutation

_UNTOUCHED_SHARE = 0.1
"""Some rules stay as the manual has them, so that distrusting all of it is no better a guide than trusting it."""
_OPERATOR_CHANCE = 0.12
_EDGE_MARGIN = 0.15
"""A threshold keeps this share of the variable's range on either side, so that both sides can be probed."""
_REVERSED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Gt: ast.Lt, ast.Lt: ast.Gt}


def other_value(stream: Stream, old: int, low: float, high: float) -> int:
    """A value from `low` to `high` that isn't `old`."""
    first, last = round(low), round(high)
    if not first <= old <= last:
        return stream.between(first, last)
    value = stream.between(first, last - 1)
    return value + (value >= old)


def mutate_limits(rules: Sequence[Rule], stream: Stream) -> tuple[list[Rule], list[Mutation]]:
    """Moves each rule's ceiling. It comes first, since thresholds must lie within the new ranges."""
    mutated, mutations = [], []
    for rule in rules:
        body = ast.parse(rule.do)
        ceilings: dict[int, int] = {}
        for node in ast.walk(body):
            match node:
                case ast.Call(ast.Name("clamp"), [_, _, ast.Constant(int(old)) as ceiling]):
                    if old not in ceilings:
                        ceilings[old] = other_value(stream, old, 0.85 * old, 1.07 * old)
                        mutations.append(Mutation("constant", rule.name, f"ceiling {old} -> {ceilings[old]}"))
                    ceiling.value = ceilings[old]
        mutated.append(replace(rule, do=text_of(body)) if ceilings else rule)
    return mutated, mutations


def mutate_rules(
    rules: Sequence[Rule], ranges: Mapping[str, range], stream: Stream, *, operators: bool
) -> tuple[list[Rule], list[Mutation]]:
    untouched = stream.sample(range(len(rules)), int(_UNTOUCHED_SHARE * len(rules)))
    mutated, mutations = [], []
    for index, rule in enumerate(rules):
        if index in untouched:
            mutated.append(rule)
            continue
        mutator = _Mutator(rule.name, ranges, stream, _OPERATOR_CHANCE if operators else 0)
        when, do = mutator.visit(ast.parse(rule.when)), mutator.visit(ast.parse(rule.do))
        mutated.append(replace(rule, when=text_of(when), do=text_of(do)))
        mutations += mutator.mutations
    return mutated, mutations


def text_of(body: ast.Module) -> str:
    return "; ".join(map(ast.unparse, body.body))


class _Mutator(ast.NodeTransformer):
    def __init__(
        self, name: str, ranges: Mapping[str, range], stream: Stream, operator_chance: float
    ) -> None:
        self.name = name
        self.ranges = ranges
        self.stream = stream
        self.operator_chance = operator_chance
        self.mutations: list[Mutation] = []

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        match node:
            case ast.Compare(ast.Name(name), [operator], [ast.Constant(int(old)) as limit]):
                before = ast.unparse(node)
                values = self.ranges[name]
                margin = _EDGE_MARGIN * len(values)
                low, high = max(0.6 * old, values[0] + margin), min(1.4 * old, values[-1] - margin)
                limit.value = other_value(self.stream, old, low, high)
                self._note("threshold", before, node)
                if self.stream.chance(self.operator_chance):
                    before = ast.unparse(node)
                    node.ops = [_REVERSED[type(operator)]()]
                    self._note("operator", before, node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if isinstance(node.value, ast.Constant) and node.value.value == 1:
            return node  # Counting stays counting.
        before = ast.unparse(node)
        node.value = self._amount(node.value)
        self._note("constant", before, node)
        if self.stream.chance(self.operator_chance / 2):
            before = ast.unparse(node)
            node.op = ast.Sub() if isinstance(node.op, ast.Add) else ast.Add()
            self._note("operator", before, node)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        match node.value:
            case ast.BinOp(
                ast.BinOp(
                    ast.BinOp(_, ast.Mult(), ast.Constant() as factor), ast.Add(), ast.Constant() as step
                ),
                ast.Mod(),
                ast.Constant(int(modulus)),
            ):
                # A congruential generator keeps its full period with these residues.
                before = ast.unparse(node)
                factor.value = self.stream.between(modulus // 64, modulus // 4 - 1) * 4 + 1
                step.value = self.stream.between(modulus // 32, modulus // 2 - 1) * 2 + 1
                self._note("constant", before, node)
        return node

    def _amount(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Constant(int(old)):
                return ast.Constant(other_value(self.stream, old, max(2, old / 2), 1.4 * old + 2))
            case ast.BinOp(left, operator, right):
                return ast.BinOp(self._amount(left), operator, self._amount(right))
        return node

    def _note(self, kind: str, before: str, after: ast.AST) -> None:
        self.mutations.append(Mutation(kind, self.name, f"{before} -> {ast.unparse(after)}"))
