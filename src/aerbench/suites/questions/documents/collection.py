"""A table with its folder, each checked against the other."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.ledger import to_json
from aerbench.core.task import Settings
from aerbench.suites.questions.documents.corpus import Corpus, Stamps, read_corpus, stamps_of
from aerbench.suites.questions.documents.table import Question, read_questions


@dataclass(frozen=True)
class Collection:
    corpus: Corpus
    questions: Mapping[Key, Question]
    """A key follows from all that defines the task, so an edited question is another task."""


_latest: dict[Settings, Collection] = {}


def holding(key: Key, settings: Settings) -> Collection:
    """A key settles its task, so the files needn't be looked at again for each."""
    known = _latest.get(settings)
    return known if known and key in known.questions else collection_of(settings)


def collection_of(settings: Settings) -> Collection:
    table, folder = (Path(settings.option(name) or "") for name in ("questions", "documents"))
    if not table.is_file():
        raise InputError(f"there is no table {table}. Give --questions a CSV or JSON Lines file.")
    status = table.stat()
    collection = _latest[settings] = _read(settings, (status.st_size, status.st_mtime_ns), stamps_of(folder))
    return collection


@lru_cache(maxsize=2)
def _read(settings: Settings, _: tuple[int, int], stamps: Stamps) -> Collection:
    table, folder = (Path(settings.option(name) or "") for name in ("questions", "documents"))
    if any((folder / name).resolve() == table.resolve() for name, *_ in stamps):
        raise InputError(
            f"{table} is among the documents, where an agent could read the answers. Move it out."
        )
    rows = read_questions(table, settings.option("encoding") or "utf-8", settings.option("decimal"))
    corpus, questions = read_corpus(folder, stamps), {}
    for row in rows:
        try:
            sources = tuple(map(corpus.named, row.sources))
        except InputError as error:
            raise InputError(f"{table}, {row.place}: {error}") from None
        defining = [
            corpus.digest,
            row.uid,
            row.question,
            row.answer,
            float(settings.option("tolerance") or 0),
        ]
        questions[Key.from_secret(to_json(defining).decode())] = replace(row, sources=sources)
    return Collection(corpus, questions)
