"""Checks a whole blueprint. Each broken entry is dropped, with whatever stands on it, and is named."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from aerbench.blueprint import limits
from aerbench.blueprint.entries import Checked, check_field, check_rule, declare, rule_label
from aerbench.blueprint.errors import Flaw, quoted
from aerbench.blueprint.library import Instance, Library, T, attempt, check_header, field_label, piece_label
from aerbench.blueprint.linker import link
from aerbench.blueprint.model import Blueprint, Field, Rule
from aerbench.blueprint.source import Piece, check_name, parse_definitions
from aerbench.blueprint.tree import Shared, Type, Unit, Var


def check(blueprint: Blueprint) -> tuple[Blueprint, Unit, Library, list[str]]:
    """The part of the blueprint that stands, its tree, its names, and a message for each entry that fell."""
    return _Checker(blueprint).check()


class _Checker:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.library = Library()
        self.problems: list[str] = []
        self.fallen: dict[str, Flaw] = {}
        """By label: the fields and functions that were declared and then failed."""
        self.users: dict[str, list[str]] = defaultdict(list)
        self.characters_left = limits.TOTAL_CHARACTERS - min(
            len(blueprint.functions), limits.FUNCTIONS_CHARACTERS
        )
        self.items_left = limits.TOTAL_COUNT

    def check(self) -> tuple[Blueprint, Unit, Library, list[str]]:
        inputs = [each for each in map(self._declare_input, dict.fromkeys(self.blueprint.inputs)) if each]
        fields = self._capped(self.blueprint.fields, limits.FIELDS, "fields")
        declared = [(field, shared) for field in fields if (shared := self._declare_field(field))]
        pieces, whole = self._define_all()
        codecs = [(field, shared, self._check_field(field, shared.var)) for field, shared in declared]
        rules = self._capped(self.blueprint.rules, limits.RULES, "rules")
        checked = [(rule, self._check_rule(rule, number)) for number, rule in enumerate(rules)]
        self._check_functions()
        self._spread()

        kept_fields = [each for each in codecs if field_label(each[0].name) not in self.fallen]
        kept_rules = [(rule, found) for rule, found in checked if found and self._stands(rule, found)]
        kept_pieces = [piece for piece in pieces if piece_label(piece) not in self.fallen]
        untouched = whole and len(kept_pieces) == len(pieces)
        kept = Blueprint(
            tuple(field for field, _, _ in kept_fields),
            tuple(rule for rule, _ in kept_rules),
            self.blueprint.functions if untouched else "".join(f"{piece.text}\n" for piece in kept_pieces),
            tuple(each.name for each in inputs),
        )
        names = [piece.name for piece in kept_pieces if piece.name in self.library.definitions]
        self.library.closed = True
        return kept, link(self.library, names, inputs, kept_fields, kept_rules), self.library, self.problems

    def _capped(self, entries: tuple[T, ...], limit: int, what: str) -> tuple[T, ...]:
        if len(entries) > limit:
            self.problems.append(
                f"{what}: there are {len(entries):,}, and only the first {limit:,} are read."
            )
        return entries[:limit]

    def _charged(self, check_entry: Callable[[], Checked], *texts: str | None) -> Checked | Flaw:
        size = sum(len(text) for text in texts if text and len(text) <= limits.ENTRY_CHARACTERS)
        if size > self.characters_left:
            return Flaw(f"it takes the whole past {limits.TOTAL_CHARACTERS:,} characters. Shorten the code.")
        self.characters_left -= size
        return attempt(check_entry)

    def _declare_input(self, name: str) -> Shared | None:
        if isinstance(flaw := attempt(partial(check_name, name)), Flaw):
            self.problems.append(flaw.at(f"input {quoted(name)}"))
            return None
        self.library.variables[name] = var = Var(f"g_{name}", Type.BYTES, shared=True)
        return Shared(name, var)

    def _declare_field(self, field: Field) -> Shared | None:
        found = attempt(partial(declare, field))
        if field.name in self.library.variables:
            found = Flaw("an input or an earlier field has this name. Rename it.")
        elif isinstance(found, Shared) and found.count > self.items_left:
            found = Flaw(f"it takes the arrays past {limits.TOTAL_COUNT:,} items. Lower its `count`.")
        self.library.variables.setdefault(field.name, found if isinstance(found, Flaw) else found.var)
        if isinstance(found, Flaw):
            self.problems.append(found.at(field_label(field.name)))
            return None
        self.items_left -= found.count
        return found

    def _define_all(self) -> tuple[list[Piece], bool]:
        """The pieces of `functions` that can be defined, and whether that is all of them."""
        before = len(self.problems)
        parsed = attempt(partial(parse_definitions, self.blueprint.functions))
        if isinstance(parsed, Flaw):
            self.problems.append(parsed.at("functions"))
            return [], False
        pieces = [p for p in self._capped(tuple(parsed), limits.DEFINITIONS, "functions") if self._define(p)]
        return pieces, len(self.problems) == before

    def _define(self, piece: Piece) -> bool:
        flaw = piece.node if isinstance(piece.node, Flaw) else attempt(partial(self._enter, piece))
        if flaw is None:
            return True
        if isinstance(piece.node, ast.stmt):
            flaw.line = (flaw.line or piece.node.lineno) + piece.lines_before
        if piece.name and piece.text.startswith("def"):
            self.library.definitions.setdefault(piece.name, replace(piece, node=flaw))
        elif piece.name:
            self.library.constants.setdefault(piece.name, flaw)
        self.problems.append(flaw.at(piece_label(piece)))
        return False

    def _enter(self, piece: Piece) -> None:
        library = self.library
        match piece.node:
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case ast.FunctionDef(name=name) if name not in library.definitions:
                check_header(piece.node)
                library.defaults[name] = [library.evaluate(each) for each in piece.node.args.defaults]
                library.definitions[name] = piece
            case ast.FunctionDef():
                raise Flaw("it is defined twice. Remove one.")
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                if name in library.constants or name in library.variables:
                    raise Flaw("a field, an input or an earlier constant has this name. Rename it.")
                library.constants[check_name(name)] = library.evaluate(value)
            case _:
                raise Flaw("only `def`s and constants can be at the top level. Nothing can be imported.")

    def _check_field(self, field: Field, var: Var) -> Checked:
        found = self._charged(partial(check_field, self.library, field, var), field.decode, field.encode)
        if isinstance(found, Flaw):
            self._fall(field_label(field.name), found)
            return Checked()
        self._stand_on(field_label(field.name), found.needs)
        return found

    def _check_rule(self, rule: Rule, number: int) -> Checked | None:
        found = self._charged(partial(check_rule, self.library, rule, number), rule.when, rule.do)
        if isinstance(found, Flaw):
            self.problems.append(found.at(rule_label(rule)))
            return None
        return found

    def _check_functions(self) -> None:
        """Checks `main`, then what nothing calls. A function falls when no call of it can be checked."""
        library = self.library
        sound = {name: p for name, p in library.definitions.items() if isinstance(p.node, ast.FunctionDef)}
        if "main" in sound:
            self._check_main(sound["main"])
        for name in sound:
            if not library.instances[name]:
                library.instance(name, None)
        for name, piece in sound.items():
            tried = library.instances[name]
            results = [found for signature, found in tried.items() if signature is not None] or [tried[None]]
            good = [found for found in results if isinstance(found, Instance)]
            if not good and isinstance(results[0], Flaw):
                self._fall(piece_label(piece), results[0])
            self._stand_on(piece_label(piece), {label for found in good for label in found.needs.names})

    def _check_main(self, piece: Piece) -> None:
        assert isinstance(piece.node, ast.FunctionDef)
        if piece.node.args.args:
            self._fall(piece_label(piece), Flaw("it takes no parameters. Use argc() and arg(i)."))
            return
        found = self.library.instance("main", ())
        if isinstance(found, Instance) and found.function.result not in (Type.NONE, Type.INT):
            self._fall(piece_label(piece), Flaw("it may only return an integer, its exit status."))

    def _stand_on(self, user: str, labels: Iterable[str]) -> None:
        for label in sorted(labels):
            self.users[label].append(user)

    def _fall(self, label: str, flaw: Flaw) -> None:
        if label not in self.fallen:
            self.fallen[label] = flaw
            self.problems.append(flaw.at(label))

    def _spread(self) -> None:
        queue = list(self.fallen)
        for label in queue:
            for user in self.users[label]:
                if user not in self.fallen:
                    self._fall(user, self.fallen[label].passed_on(label))
                    queue.append(user)

    def _stands(self, rule: Rule, checked: Checked) -> bool:
        lost = min((label for label in checked.needs if label in self.fallen), default=None)
        if lost:
            self.problems.append(self.fallen[lost].passed_on(lost).at(rule_label(rule)))
        return not lost
