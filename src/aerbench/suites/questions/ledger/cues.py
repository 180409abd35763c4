"""The five habits of the released protocol. Each marks half of the documents."""

from collections.abc import Sequence

from aerbench.core.keys import Stream
from aerbench.suites.questions.ledger.books import RECORDS, Books
from aerbench.suites.questions.ledger.layout import FOLDERS, FORMATS, NAMES, Layout
from aerbench.suites.questions.ledger.shelves import PAGE
from aerbench.suites.questions.ledger.slots import CUES, Favoured


def layout(books: Books, favoured: Favoured, stream: Stream) -> Layout:
    marked = {cue: _marked(books, favoured[cue], stream) for cue in CUES}
    ranking = sorted(stream.shuffled(range(len(books.documents))), key=lambda at: not marked["ranking"][at])
    return Layout(
        names=[NAMES[not mark] for mark in marked["names"]],
        folders=[FOLDERS[not mark] for mark in marked["folders"]],
        ranking=ranking,
        positions=[
            _positions(key, mark, stream) for key, mark in zip(books.keys, marked["positions"], strict=True)
        ],
        formats=[FORMATS[not mark] for mark in marked["formats"]],
    )


def _marked(books: Books, evidence: Sequence[bool], stream: Stream) -> list[bool]:
    documents = range(len(books.documents))
    chosen = [document for document, mark in zip(books.evidence, evidence, strict=True) if mark]
    others = (document for document in documents if document not in books.evidence)
    chosen += stream.sample(others, len(documents) // 2 - len(chosen))
    return [document in chosen for document in documents]


def _positions(key: int, is_early: bool, stream: Stream) -> list[int]:
    order = stream.shuffled(place for place in range(RECORDS) if place != key)
    order.insert(stream.between(0, PAGE - 1) + PAGE * (not is_early), key)
    return order
