"""What an entry says, whatever its names."""

import ast
import re
from collections.abc import Hashable
from functools import lru_cache

from aerbench.blueprint import Field, Rule
from aerbench.blueprint.errors import Flaw
from aerbench.blueprint.source import parse_block, parse_expression

_NAME = re.compile(r"Name\('(\w+)'")


def place_of(field: Field) -> Hashable:
    """Where it says that a variable is."""
    stride = (field.stride or field.size) if field.count else 0
    return field.offset, field.count, stride, field.size, field.order if field.size > 1 else "", field.bits


def shape_of(entry: Field | Rule) -> Hashable:
    """Entries that differ only in names, spacing and messages have one shape."""
    if isinstance(entry, Field):
        return place_of(entry), entry.signed, entry.decode, entry.role
    names: dict[str, int] = {}
    return _NAME.sub(lambda name: str(names.setdefault(name[1], len(names))), code_of(entry))


@lru_cache(8192)
def code_of(rule: Rule) -> str:
    """Rules that differ only in their own name, spacing and messages have one code."""
    try:
        nodes = [parse_expression(rule.when.strip() or "True"), *parse_block(rule.do)]
        parts = [ast.dump(node, annotate_fields=False) for node in nodes if not _prints(node)]
    except (Flaw, RecursionError, ValueError):  # The last is for a literal too long to print.
        parts = [rule.when, rule.do]
    return "\n".join([rule.command, *parts])


def _prints(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print"))):
            return True
    return False
