"""Small changes to a program's source, found on a parse of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from itertools import combinations
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Literal

from aerbench.core.files import Files

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Kind = Literal["constant", "default", "bound", "comparison", "option", "format", "operator"]
LANGUAGES = {
    ".c": "c",
    ".rs": "rust",
    **dict.fromkeys((".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), "cpp"),
}
_OPERATORS: dict[bytes, tuple[Kind, bytes]] = {
    b"<": ("bound", b"<="),
    b"<=": ("bound", b"<"),
    b">": ("bound", b">="),
    b">=": ("bound", b">"),
    b"==": ("comparison", b"!="),
    b"!=": ("comparison", b"=="),
    b"&&": ("operator", b"||"),
    b"||": ("operator", b"&&"),
    b"+": ("operator", b"-"),
    b"-": ("operator", b"+"),
}
_NUMBERS = ("number_literal", "integer_literal", "preproc_arg")
_DEFAULTS = ("init_declarator", "preproc_def", "let_declaration", "const_item", "static_item")
_UNSEEN = re.compile(rb"assert|alloc|mem(set|cpy|move)|sizeof|reserve|capacity|grow")
"""Calls whose arguments decide how much memory there is, and not what the program does."""
_WRITES = re.compile(rb"print|put|write|append|emit|format|out|lit", re.IGNORECASE)
_KEPT_IN_TEXT = re.compile(rb"\\(?:x\w+|\d+|.)|%[-+ #0-9.*]*[hlLzjt]*.")
_PUNCTUATION = dict(zip(b":,=.;-_*#!|<>[]() ", b"=;:!,~-+@.!{}()[]_", strict=True))
_FLAG = re.compile(rb'"--?[A-Za-z][\w-]*"')
_MOST_SWAPS = 40


@dataclass(frozen=True)
class Splice:
    start: int
    end: int
    text: bytes


@dataclass(frozen=True)
class Edit:
    kind: Kind
    path: str
    line: int
    splices: tuple[Splice, ...]
    summary: str
    is_anywhere: bool = False
    """It is on no line that runs, such as a macro or a label, so any test may meet it."""

    def overlaps(self, other: "Edit") -> bool:
        starts = {splice.start for splice in self.splices} & {splice.start for splice in other.splices}
        return self.path == other.path and (self.line == other.line or bool(starts))


def applied(edits: Iterable[Edit], source: Files) -> dict[str, bytes]:
    """The files that they change."""
    files: dict[str, bytes] = {}
    splices = [(splice, edit.path) for edit in edits for splice in edit.splices]
    for splice, path in sorted(splices, key=lambda pair: -pair[0].start):
        text = files.get(path, source[path])
        files[path] = text[: splice.start] + splice.text + text[splice.end :]
    return files


def language_of(path: str) -> str | None:
    return LANGUAGES.get(PurePosixPath(path).suffix.lower())


@cache
def _parser(language: str) -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(import_module(f"tree_sitter_{language}").language()))


def edits_of(path: str, text: bytes) -> Iterator[Edit]:
    if not (language := language_of(path)):
        return
    flags = []
    pending: list[tuple[Node, bytes, bool]] = [(_parser(language).parse(text).root_node, b"", False)]
    while pending:
        node, callee, runs = pending.pop()
        if node.type == "call_expression":
            callee = _text(node.children[0])
        if node.type in ("array_declarator", "preproc_include") or _UNSEEN.search(callee):
            continue
        runs = runs or node.type in ("function_definition", "function_item")
        for kind, new in _changes(node, callee):
            summary = f"{_text(node).decode(errors='replace')} becomes {new.decode(errors='replace')}"
            splice = Splice(node.start_byte, node.end_byte, new)
            yield Edit(kind, path, node.start_point[0] + 1, (splice,), summary, is_anywhere=not runs)
        if node.type == "string_literal" and b"cmp" in callee and _FLAG.fullmatch(_text(node)):
            flags.append(node)
        if node.type == "switch_statement" and b"getopt" in _text(_function_of(node)):
            yield from _swaps(path, _letters(node))
        pending += [(child, callee, runs) for child in node.children]
    yield from _swaps(path, flags)


def _changes(node: "Node", callee: bytes) -> Iterator[tuple[Kind, bytes]]:
    above = node.parent.type if node.child_count < 4 and node.parent else ""
    if above == "binary_expression" and not node.is_named and _text(node) in _OPERATORS:
        yield _OPERATORS[_text(node)]
    elif node.type in _NUMBERS and re.fullmatch(rb"(0|[1-9]\d{0,3})\s*", _text(node)):
        value, kind = int(_text(node)), "default" if above in _DEFAULTS else "constant"
        for other in {value + 1, abs(value - 1), value + value // 4, value - value // 4} - {value}:
            yield ("default" if kind == "default" else "constant"), b"%d" % other
    elif node.type in ("string_literal", "char_literal") and _WRITES.search(callee):
        yield from (("format", text) for text in _reworded(_text(node)))


def _reworded(literal: bytes) -> Iterator[bytes]:
    """With one mark or the case of one word changed. Escapes and conversions stay."""
    free = _KEPT_IN_TEXT.sub(lambda kept: b"\0" * len(kept[0]), literal)
    for found in list(re.finditer(rb"(?<![\w\0])[a-z]{2,}\b(?!['\"]\w)", free))[:2]:
        yield literal[: found.start()] + found[0].upper() + literal[found.end() :]
    for at in [at for at, letter in enumerate(free) if letter in _PUNCTUATION][:2]:
        yield literal[:at] + bytes([_PUNCTUATION[free[at]]]) + literal[at + 1 :]


def _letters(switch: "Node") -> list["Node"]:
    body = switch.child_by_field_name("body")
    values = (each.child_by_field_name("value") for each in (body.children if body else ()))
    return [value for value in values if value and re.fullmatch(rb"'[A-Za-z]'", _text(value))]


def _swaps(path: str, options: list["Node"]) -> Iterator[Edit]:
    """Two options exchange their names. A name made up afresh would be a magic word."""
    for one, other in combinations(options[:_MOST_SWAPS], 2):
        first, second = _text(one), _text(other)
        if first != second:
            splice = Splice(one.start_byte, one.end_byte, second)
            splices = splice, replace(splice, start=other.start_byte, end=other.end_byte, text=first)
            summary = f"the options {first.decode()} and {second.decode()} change places"
            yield Edit("option", path, one.start_point[0] + 1, splices, summary, is_anywhere=True)


def _function_of(node: "Node") -> "Node":
    while node.parent and node.parent.parent:
        node = node.parent
    return node


def _text(node: "Node") -> bytes:
    return node.text or b""
