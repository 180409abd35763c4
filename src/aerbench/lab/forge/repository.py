"""What a repository's files are: code, docs, licence or data."""

import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import PurePosixPath

from aerbench.core.files import Files
from aerbench.lab.forge.fetching import VENDORED
from aerbench.suites.programs.edits import language_of

_ASIDE = re.compile(
    r"(^|[/_.-])(tests?|testsuite|testing|examples?|demos?|bench\w*|fuzz\w*|samples?|check)($|[/_.-])", re.I
)
_MAIN = re.compile(rb"\bmain\s*\(")
_LICENCE_FILE = re.compile(r"(licen[cs]es?|copying|copyright|unlicense)\b", re.I)
_LICENCES = {
    "Apache-2.0": "apache license",
    "LGPL": "gnu l(esser|ibrary) general public",
    "GPL": "gnu general public|\\bgpl",
    "MPL-2.0": "mozilla public",
    "MIT": "permission is hereby granted, free of charge|\\bmit\\b",
    "BSD": "redistribution and use in source and binary|\\bbsd\\b",
    "ISC": "permission to use, copy, modify",
    "public domain": "public domain",
}
_DECLARED = re.compile(rb"""SPDX-License-Identifier:[ \t]*([\w.+-]+)|^license *= *["']([^"'\n]+)""", re.M)
_PROSE = (".md", ".txt", ".rst", ".adoc", ".markdown", ".org", ".texi", ".pod", ".scd", ".ronn")
_MAN_PAGE = re.compile(r".*\.[15678](\.in|\.md)?$")
_NOT_DOCS = re.compile(
    r"change|news|history|licen[cs]e|copying|author|contribut|conduct|security|todo|cmakelists|requirements|install"
    r"|release|thanks|credits|bench",
    re.I,
)
_MOST_DOC_BYTES = 2**20
_LITERAL = re.compile(rb'"((?:[^"\\\n]|\\.){3,80})"')


def is_aside(path: str) -> bool:
    """Whether it belongs to tests or examples, and not to the program."""
    return bool(_ASIDE.search(path))


def code_of(source: Files) -> dict[str, bytes]:
    return {
        path: data for path, data in source.items() if language_of(path) and not path.startswith(VENDORED)
    }


def has_a_main(source: Files) -> bool:
    return any(_MAIN.search(data) for data in code_of(source).values())


def literals_of(source: Files) -> set[bytes]:
    code = (data for path, data in code_of(source).items() if not is_aside(path))
    return {found for data in code for found in _LITERAL.findall(data)}


def licence_of(source: Files) -> str | None:
    texts = [(path, data) for path, data in source.items() if _LICENCE_FILE.match(path) and data.strip()]
    for path, data in texts:
        opening = " ".join(data[:3000].decode(errors="replace").lower().split())
        known = [
            (found.start(), name) for name, words in _LICENCES.items() if (found := re.search(words, opening))
        ]
        return f"{min(known)[1]} ({path})" if known else f"see {path}"
    for path, data in source.items():
        if not path.startswith(VENDORED) and (declared := _DECLARED.search(data[:3000])):
            return f"{(declared[1] or declared[2]).decode(errors='replace')} ({path})"
    return None


def matching(source: Files, patterns: Iterable[str]) -> dict[str, bytes]:
    """A folder's name stands for all that it holds."""
    wanted = [
        each + end
        for each in (pattern.strip().removeprefix("./").rstrip("/") for pattern in patterns)
        for end in ("", "/*")
    ]
    return {path: data for path, data in source.items() if any(fnmatch(path, each) for each in wanted)}


def docs_of(source: Files) -> dict[str, bytes]:
    return {path: data for path, data in source.items() if _is_doc(PurePosixPath(path)) and is_text(data)}


def _is_doc(path: PurePosixPath) -> bool:
    top = path.parts[0].lower() if len(path.parts) > 1 else ""
    if _NOT_DOCS.search(path.name) or top.startswith((".", VENDORED)) or (top and is_aside(top)):
        return False
    if _MAN_PAGE.match(path.name) or (
        not top and path.name.lower().startswith(("readme", "faq", "manual", "usage"))
    ):
        return True
    return top in ("", "doc", "docs", "man", "manual") and path.suffix.lower() in _PROSE


def is_text(data: bytes) -> bool:
    return 0 < len(data) <= _MOST_DOC_BYTES and b"\0" not in data
