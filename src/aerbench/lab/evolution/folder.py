"""An evolution's folder. It keeps each episode and each decision, so that the same command goes on where it ended."""

import json
import shutil
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.core.files import write_durably
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.ledger import Event
from aerbench.lab.evolution.terms import Terms
from aerbench.lab.job import Episode
from aerbench.lab.records import EPISODE, EVOLUTION, LEDGER, PRIVATE
from aerbench.lab.run_folder import sole_use
from aerbench.lab.study import differences

T = TypeVar("T")
RESULT = "result.json"
_DIFFERENCES_SHOWN = 4
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS episodes (id TEXT PRIMARY KEY, score REAL, tokens INTEGER, episode BLOB, ledger BLOB);
CREATE TABLE IF NOT EXISTS decisions (name TEXT PRIMARY KEY, value BLOB);
"""


@dataclass(frozen=True)
class _Card:
    version: str
    terms: Terms
    secret_fingerprint: str


@dataclass(frozen=True)
class Finished:
    episode: Episode
    ledger: bytes
    """Compressed."""

    @classmethod
    def of(cls, episode: Episode, work: Path) -> "Finished":
        return cls(episode, zlib.compress((work / LEDGER).read_bytes(), 1) if episode.scores else b"")


class Folder:
    """Tens of thousands of short episodes are rows of one database, and not a folder each."""

    def __init__(self, path: Path, key: Key, database: sqlite3.Connection) -> None:
        self.path, self.key, self._database = path, key, database
        self.private, self.work = path / PRIVATE, path / PRIVATE / "work"
        self.scores: dict[str, float] = dict(database.execute("SELECT id, score FROM episodes"))
        self.work.mkdir(exist_ok=True)
        # Those that ended, and that a kill kept from the database.
        for sealed in list(self.work.glob(f"*/{EPISODE}")):
            with suppress(InputError, FileNotFoundError):
                self.add(
                    [Finished.of(stored.load(Episode, sealed.read_bytes(), name=EPISODE), sealed.parent)]
                )

    def add(self, finished: Sequence[Finished]) -> None:
        scored = [
            (each.episode, each.episode.scores.score, each.ledger) for each in finished if each.episode.scores
        ]
        with self._database:
            for episode, score, ledger in scored:
                row = (
                    episode.id,
                    score,
                    episode.spent and episode.spent.tokens,
                    stored.dump(episode),
                    ledger,
                )
                self._database.execute("INSERT OR IGNORE INTO episodes VALUES (?, ?, ?, ?, ?)", row)
        for episode, score, _ in scored:
            self.scores[episode.id] = score
            shutil.rmtree(self.work / episode.id)

    def episode(self, name: str) -> tuple[Episode, list[Event]]:
        episode, ledger = self._database.execute(
            "SELECT episode, ledger FROM episodes WHERE id = ?", (name,)
        ).fetchone()
        events = [json.loads(line) for line in zlib.decompress(ledger).splitlines()]
        return stored.load(Episode, episode, name=f"episode {name}"), events

    @property
    def tokens(self) -> int:
        return int(self._database.execute("SELECT total(tokens) FROM episodes").fetchone()[0])

    def once(self, name: str, kind: type[T], decide: Callable[[], T]) -> T:
        """A decision that might come out otherwise, or cost money, if it were made again."""
        if row := self._database.execute("SELECT value FROM decisions WHERE name = ?", (name,)).fetchone():
            return stored.load(kind, row[0], name=f"the decision {name!r} in {self.path}")
        value = decide()
        with self._database:
            self._database.execute("INSERT INTO decisions VALUES (?, ?)", (name, stored.dump(value)))
        return value


@contextmanager
def open_folder(path: Path, terms: Terms, secret: str | None) -> Iterator[Folder]:
    """Begins there, or checks that these are the terms of what is there. One that never got going is cleared away."""
    private, card = path / PRIVATE, path / EVOLUTION
    if path.exists() and not card.is_file() and not _is_free(path):
        raise InputError(f"{path} already holds something. Choose a new or empty folder for --out.")
    path.mkdir(parents=True, exist_ok=True)
    private.mkdir(mode=0o700, exist_ok=True)
    with sole_use(private):
        kept = (private / "secret").read_bytes().decode(errors="surrogateescape") if card.is_file() else None
        secret = secret or kept or fresh_secret()
        key = Key.from_secret(secret)
        new = stored.dump(_Card(version("aerbench"), terms.shareable, key.fingerprint))
        if kept is None:
            write_durably(private / "secret", secret.encode(errors="surrogateescape"))
            write_durably(card, new)
        old = stored.dump(stored.load(_Card, card.read_bytes(), name=str(card)))
        if changes := [text.removeprefix("terms.") for text in differences(json.loads(old), json.loads(new))]:
            raise InputError(
                f"{path} was begun on other terms: {'; '.join(changes[:_DIFFERENCES_SHOWN])}. "
                "Give the first command again to resume it, or choose another folder for --out."
            )
        with closing(sqlite3.connect(private / "episodes.sqlite")) as database:
            database.executescript(_SCHEMA)
            folder = Folder(path, key, database)
            try:
                yield folder
            except InputError:
                if not folder.scores and not (private / "spending").exists():
                    card.unlink()
                    shutil.rmtree(private)
                raise


def _is_free(path: Path) -> bool:
    ours = {
        PRIVATE,
        f".{EVOLUTION}.draft",
        *(f"{PRIVATE}/{name}" for name in ("lock", "secret", ".secret.draft")),
    }
    return path.is_dir() and all(str(each.relative_to(path)) in ours for each in path.rglob("*"))
