"""Untrusted text to Python's syntax trees, within limits. Nothing here evaluates anything."""

import ast
import keyword
import re
import textwrap
import threading
import warnings
from dataclasses import dataclass

from aerbench.blueprint import limits
from aerbench.blueprint.errors import Flaw, quoted

TOO_DEEP = "it is nested too deeply. Split it into several statements or functions."

_TOP_LEVEL = re.compile(r"^(?=(?:def|class|import|from) |\w+ *=[^=])", re.MULTILINE)
_DEFINED_NAME = re.compile(r"def +(\w+)|(\w+) *=")
_STRING_OR_SEMICOLON = re.compile(
    r"""("(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|#.*)|; *(?=(?:if|elif|else|for|while)\b)"""
)
_WARNING_FILTERS = threading.Lock()


@dataclass(frozen=True)
class Piece:
    """One top-level statement of `functions`, or a stretch of it that can't be parsed."""

    name: str | None
    text: str
    node: ast.stmt | Flaw
    lines_before: int = 0
    """What to add to the line numbers in `node`."""


def check_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier()) or len(name) > limits.NAME_LENGTH:
        raise Flaw(
            f"{quoted(name)} can't be a name. Use up to {limits.NAME_LENGTH} ASCII letters, digits and"
            " underscores, and don't start with a digit."
        )
    if keyword.iskeyword(name):
        raise Flaw(f"{quoted(name)} is a keyword. Choose another name.")
    return name


def parse_expression(text: str) -> ast.expr:
    text = _cleaned(text, limits.ENTRY_CHARACTERS).strip()
    match _parse(f"({text}\n)" if "\n" in text else text):
        case [ast.Expr(value)]:
            return value
    raise Flaw("it must be one expression. To compare, write == rather than =.", 1)


def parse_block(text: str) -> list[ast.stmt]:
    text = _cleaned(text, limits.ENTRY_CHARACTERS)
    try:
        return _parse(text)
    except Flaw as flaw:
        try:
            return _parse("\n".join(map(_without_semicolons_before_blocks, text.split("\n"))))
        except Flaw:
            raise flaw from None


def parse_definitions(text: str) -> list[Piece]:
    text = _cleaned(text, limits.FUNCTIONS_CHARACTERS)
    try:
        return _pieces(text, 0)
    except Flaw:
        return _pieces_one_by_one(text)


def _pieces_one_by_one(text: str) -> list[Piece]:
    pieces = []
    lines_before = 0
    for stretch in _TOP_LEVEL.split(text):
        try:
            pieces += _pieces(stretch, lines_before)
        except Flaw as flaw:
            named = _DEFINED_NAME.match(stretch)
            flaw.line = (flaw.line or 1) + lines_before
            pieces.append(Piece(named and (named[1] or named[2]), stretch, flaw))
        lines_before += stretch.count("\n")
    return pieces


def _pieces(text: str, lines_before: int) -> list[Piece]:
    nodes = _parse(text)
    lines = text.encode().split(b"\n")
    return [Piece(_defined_name(node), _segment(lines, node), node, lines_before) for node in nodes]


def _defined_name(node: ast.stmt) -> str | None:
    match node:
        case ast.FunctionDef(name=name) | ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    return None


def _segment(lines: list[bytes], node: ast.stmt) -> str:
    own = lines[node.lineno - 1 : node.end_lineno]
    if len(own) == 1:
        return own[0][node.col_offset : node.end_col_offset].decode()
    return b"\n".join([own[0][node.col_offset :], *own[1:-1], own[-1][: node.end_col_offset]]).decode()


def _without_semicolons_before_blocks(line: str) -> str:
    """Python refuses `a = 1; if b: c = 2`, which is natural in a rule of one line."""
    indent = line[: len(line) - len(line.lstrip(" "))][:80]
    return _STRING_OR_SEMICOLON.sub(lambda found: found[1] or "\n" + indent, line)


def _cleaned(text: str, limit: int) -> str:
    if len(text) > limit:
        raise Flaw(f"it has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
    return textwrap.dedent(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def _parse(text: str) -> list[ast.stmt]:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Flaw("it holds a NUL character. Remove it, or write \\0 in a string.", line)
    try:
        with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except SyntaxError as error:
        raise Flaw(f"{error.msg[:200].rstrip('.')}. Write it in Python's syntax.", error.lineno) from None
    except ValueError:
        raise Flaw("it isn't valid Unicode. Remove the stray character.") from None
    except (RecursionError, MemoryError):
        raise Flaw(TOO_DEEP) from None
    if len(text) > limits.SYNTAX_DEPTH:
        _check_depth(module)
    return module.body


def _check_depth(module: ast.Module) -> None:
    level: list[ast.AST] = [module]
    for _ in range(limits.SYNTAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level:
            return
    raise Flaw(TOO_DEEP, getattr(level[0], "lineno", None))
