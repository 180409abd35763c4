"""The documents' pages and their BM25 index, in one SQLite file that is kept for later runs.

FTS5 writes to the disk as it goes and needs no loading, so memory stays flat however many workers search it.
"""

import fcntl
import os
import re
import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from aerbench.core.errors import InputError
from aerbench.suites.questions.documents.corpus import Corpus, read_corpus, stamps_of, text_of
from aerbench.suites.questions.documents.pages import pages_of

_FORMAT = 1
_MOST_WORDS = 64
_SNIPPET_WORDS = 40
_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE documents (number INTEGER PRIMARY KEY, path TEXT UNIQUE, first INTEGER UNIQUE, pages INTEGER);
CREATE VIRTUAL TABLE pages USING fts5(title, body);
"""


@dataclass(frozen=True)
class Document:
    number: int
    path: str
    first: int
    """The row of its first page."""
    pages: int


@dataclass(frozen=True)
class Hit:
    document: Document
    page: int
    snippet: str


class Index:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)

    @classmethod
    def of(cls, digest: str, folder: Path) -> Self:
        """Builds it from the folder, unless this machine has it already."""
        home = Path(
            os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "aerbench", "documents"
        ).absolute()
        path = home / f"{Path(digest).name}-{_FORMAT}.sqlite"
        if not path.exists():
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            with (home / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.exists():
                    corpus = read_corpus(folder, stamps_of(folder))
                    if corpus.digest != digest:
                        raise InputError(
                            f"the documents in {folder} have changed. Restore them, or make new tasks."
                        )
                    _build(corpus, path)
        return cls(path)

    def search(self, query: str, limit: int) -> list[Hit]:
        # Not `casefold`: it makes ß into ss, and SQLite doesn't.
        written = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", query))
        words = list(dict.fromkeys(map(str.lower, written)))[:_MOST_WORDS]
        if not words:
            return []
        rows = self._database.execute(
            f"SELECT rowid, snippet(pages, 1, '', '', '...', {_SNIPPET_WORDS}) FROM pages(?) ORDER BY rank LIMIT ?",
            (" OR ".join(f'"{word}"' for word in words), limit),
        )
        found = [
            (self._one("first <= ? ORDER BY first DESC", row), row, text) for row, text in rows.fetchall()
        ]
        return [Hit(each, row - each.first + 1, " ".join(text.split())) for each, row, text in found if each]

    def at(self, path: str) -> Document | None:
        return self._one("path = ?", path)

    def numbered(self, number: int) -> Document | None:
        return self._one("number = ?", number)

    def page(self, document: Document, page: int) -> str:
        (text,) = self._database.execute(
            "SELECT body FROM pages WHERE rowid = ?", (document.first + page - 1,)
        ).fetchone()
        return str(text)

    def close(self) -> None:
        self._database.close()

    def _one(self, condition: str, value: object) -> Document | None:
        row = self._database.execute(
            f"SELECT * FROM documents WHERE {condition} LIMIT 1", (value,)
        ).fetchone()
        return Document(*row) if row else None


def _build(corpus: Corpus, path: Path) -> None:
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(draft)) as database:
            database.executescript(_SCHEMA)
            first = 1
            for number, name in enumerate(corpus.paths, 1):
                pages = pages_of(text_of(corpus.folder / name))
                database.execute(
                    "INSERT INTO documents VALUES (?, ?, ?, ?)", (number, name, first, len(pages))
                )
                database.executemany(
                    "INSERT INTO pages (rowid, title, body) VALUES (?, ?, ?)", _rows(first, name, pages)
                )
                first += len(pages)
            database.commit()
    except sqlite3.OperationalError as error:
        draft.unlink(missing_ok=True)
        raise InputError(
            f"the documents can't be indexed in {path.parent}: {error}. Set XDG_CACHE_HOME to a folder with room."
        ) from None
    draft.replace(path)


def _rows(first: int, path: str, pages: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    return ((row, path.rpartition(".")[0], page) for row, page in enumerate(pages, first))
