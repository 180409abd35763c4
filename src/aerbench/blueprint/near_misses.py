"""Every program that is one small mistake away from a given one.

Mistakes are made in the rules, in the fields, and in the functions that either calls: all that a specification states.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_

from aerbench.blueprint.entries import check_field, check_parsed_rule, rule_label
from aerbench.blueprint.errors import Flaw
from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.library import attempt, field_label
from aerbench.blueprint.model import Blueprint, Field
from aerbench.blueprint.program import Program
from aerbench.blueprint.slips import Node, Slip, Slips
from aerbench.blueprint.source import parse_expression
from aerbench.blueprint.variants import Variant


def near_misses(program: Program, interplay: Interplay) -> Iterator[Variant]:
    """Those of one rule, field or function come together. A mistake that wouldn't build is left out."""
    maker = _Maker(program, interplay)
    for index in range(len(program.blueprint.rules)):
        yield from maker.of_rule(index)
    yield from maker.of_order()
    yield from maker.of_functions()
    for field in program.blueprint.fields:
        yield from maker.of_field(field)


def moves(program: Program, interplay: Interplay) -> Iterator[Variant]:
    """Those that only change the order of rules."""
    return _Maker(program, interplay).of_order()


def rule_slips(program: Program, interplay: Interplay) -> Iterator[tuple[int, ast.If]]:
    """The mistakes in each rule's own text, as code that hasn't been checked, with the rule's index."""
    maker = _Maker(program, interplay)
    for index, code in enumerate(interplay.code):
        yield from ((index, slip.whole) for slip in maker.slips(code))


class _Maker:
    def __init__(self, program: Program, interplay: Interplay) -> None:
        self._program = program
        self._interplay = interplay
        self._blueprint = program.blueprint
        self._library = program.library
        self._constants = {name: v for name, v in self._library.constants.items() if not isinstance(v, Flaw)}
        self._owned = reduce(or_, (field.mask for field in self._blueprint.fields), 0)
        alike = defaultdict(list)
        for field in self._blueprint.fields:
            alike[field.offset is None, field.count is None, field.role == "checksum"].append(field.name)
        self._neighbours = {a: b for names in alike.values() for a, b in _next_of(names).items()}

    def slips(self, code: Node, own: Sequence[str] = ()) -> Iterator[Slip[Node]]:
        """`own` are parameters, which hide fields of the same names."""
        stored = [
            node.id
            for node in ast.walk(code)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        local = dict.fromkeys([*own, *(name for name in stored if name not in self._library.variables)])
        names = {node.id for node in ast.walk(code) if isinstance(node, ast.Name)} - local.keys()
        neighbours = {name: self._neighbours[name] for name in names if name in self._neighbours}
        return Slips({**neighbours, **_next_of(list(local))}, self._constants).of(code)

    def of_rule(self, index: int) -> Iterator[Variant]:
        rule, code = self._blueprint.rules[index], self._interplay.code[index]
        never = ast.If(ast.Constant(False, lineno=1), code.body, [])
        losses = [] if isinstance(code.test, ast.Constant) else [Slip(never, code.test, never.test)]
        for slip in (*losses, *self.slips(code)):
            new = slip.whole
            checked = attempt(partial(check_parsed_rule, self._library, rule, index, new.test, new.body))
            if not isinstance(checked, Flaw) and checked.rule:
                rebuilt = partial(self._with_rule, index, new)
                yield Variant(
                    rule_label(rule), slip.__str__, rebuilt, (index,), (checked.rule.function,), new.test
                )

    def _with_rule(self, index: int, code: ast.If) -> Blueprint:
        rules = list(self._blueprint.rules)
        rules[index] = replace(
            rules[index], when=ast.unparse(code.test), do="\n".join(map(ast.unparse, code.body))
        )
        return replace(self._blueprint, rules=tuple(rules))

    def of_order(self) -> Iterator[Variant]:
        """Each rule moved just past the nearest one, in either direction, whose order with it might matter."""
        for indices in self._program.commands.values():
            for place, index in enumerate(indices):
                later, earlier = indices[place + 1 :], indices[:place][::-1]
                for others, word in ((later, "after"), (earlier, "before")):
                    other = self._interplay.first_conflict(index, others)
                    if other is None or (others is earlier and self._passes_first(other, index, indices)):
                        continue
                    turns = [index, *others[: others.index(other) + 1]]
                    order = dict(zip(turns, [*turns[1:], index], strict=True))
                    label, past = (rule_label(self._blueprint.rules[each]) for each in (index, other))
                    rebuilt = partial(self._with_order, order)
                    yield Variant(label, f"runs {word} {past}".__str__, rebuilt, (index, other), order=order)

    def _passes_first(self, index: int, other: int, indices: Sequence[int]) -> bool:
        """Whether moving `index` onwards already changes this pair's order."""
        return self._interplay.first_conflict(index, indices[indices.index(index) + 1 :]) == other

    def _with_order(self, order: dict[int, int]) -> Blueprint:
        rules = self._blueprint.rules
        return replace(
            self._blueprint, rules=tuple(rules[order.get(turn, turn)] for turn in range(len(rules)))
        )

    def of_functions(self) -> Iterator[Variant]:
        program = self._program
        for name, piece in self._library.definitions.items():
            node, instances = piece.node, self._library.functions_of(name)
            rules = tuple(
                i for i in range(len(self._blueprint.rules)) if instances & program.effects(i).calls
            )
            if not isinstance(node, ast.FunctionDef) or not (rules or instances & program.codec_calls):
                continue
            outside = bool(instances & program.beside_rules.calls)
            for slip in self.slips(node, [each.arg for each in node.args.args]):
                functions = attempt(partial(self._library.rechecked, slip.whole))
                if not isinstance(functions, Flaw):
                    rebuilt = partial(self._with_function, piece.text, slip.whole)
                    yield Variant(
                        f"function '{name}'", slip.__str__, rebuilt, rules, functions, outside_rules=outside
                    )

    def _with_function(self, text: str, node: ast.FunctionDef) -> Blueprint:
        return replace(self._blueprint, functions=self._blueprint.functions.replace(text, ast.unparse(node)))

    def of_field(self, field: Field) -> Iterator[Variant]:
        var = next(each.var for each in self._program.unit.shared if each.name == field.name)
        for change, new in self._other_fields(field) if field.offsets else ():
            checked = attempt(partial(check_field, self._library, new, var))
            if not isinstance(checked, Flaw):
                entries = (checked.loader, checked.storer, checked.sealer)
                functions = tuple(entry.function for entry in entries if entry)
                rebuilt = partial(self._with_field, new)
                label = field_label(field.name)
                yield Variant(
                    label, change.__str__, rebuilt, (), functions, fields=(new,), outside_rules=True
                )

    def _other_fields(self, field: Field) -> Iterator[tuple[object, Field]]:
        """A bit has one owner, so a field is widened only over spare bits."""
        others = self._owned & ~field.mask
        for change, new in _other_layouts(field):
            if new.mask != field.mask and new.mask & others:
                continue
            yield change, new
        for part in ("decode", "encode"):
            if text := getattr(field, part):
                for slip in Slips({}, self._constants).of(parse_expression(text)):
                    yield slip, replace(field, **{part: ast.unparse(slip.whole)})  # type: ignore[arg-type]

    def _with_field(self, new: Field) -> Blueprint:
        fields = tuple(new if field.name == new.name else field for field in self._blueprint.fields)
        return replace(self._blueprint, fields=fields)


def _other_layouts(field: Field) -> Iterator[tuple[str, Field]]:
    if field.size > 1:
        yield "the other byte order", replace(field, order="big" if field.order == "little" else "little")
    if field.bits:
        low, high = field.bits
        for top in (high - 1, high + 1):
            if low <= top < 8 * field.size:
                yield f"bits {low} to {top}", replace(field, bits=(low, top))
        return
    for size in (field.size - 1, field.size + 1):
        if 1 <= size <= (min(field.offsets.step, 8) if field.count else 8):
            yield f"{size} bytes wide", replace(field, size=size, stride=field.count and field.offsets.step)


def _next_of(names: Sequence[str]) -> dict[str, str]:
    return dict(zip(names, [*names[1:], *names[:1]], strict=True)) if names[1:] else {}
