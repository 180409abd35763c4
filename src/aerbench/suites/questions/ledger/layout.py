"""How a task's documents are named, ordered and written; and the audits, which change that."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from aerbench.core.presentation import Knob
from aerbench.suites.questions.ledger.books import Record
from aerbench.suites.questions.ledger.slots import CUES

NAMES = ("report", "extract", "sheet", "file")
FOLDERS = ("ledger/closed/books", "ledger", "ledger/misc", "data")
FORMATS = ("csv", "jsonl")
"""In each, the released protocol favours the first, and otherwise uses the second."""

NEUTRALISERS = dict(
    zip(("file-name", "folder-depth", "search-rank", "record-position", "serialisation"), CUES, strict=True)
)
PLACEBOS = ("line-ends", "metadata-order", "trailing-space", "low-ranks", "section-labels")
AUDITS = {
    "b0": "balances all five cues",
    **dict.fromkeys(NEUTRALISERS, "balances that cue"),
    **dict.fromkeys(PLACEBOS, "a placebo: changes what no cue rests on"),
}


@dataclass(frozen=True, kw_only=True)
class Layout:
    names: Sequence[str]
    folders: Sequence[str]
    ranking: Sequence[int]
    positions: Sequence[Sequence[int]]
    formats: Sequence[str]
    columns: Sequence[int] = tuple(range(len(fields(Record))))
    tools: Sequence[str] = ("list_documents", "search", "open_document", "calculate", "answer")
    placebos: Sequence[str] = ()


def knobs_of(layout: Layout) -> dict[str, Knob]:
    """In the order of their names, which tells nothing of which are cues."""
    return {
        "columns": Knob("order", list(layout.columns), "the order of a record's fields"),
        "folders": Knob("labels", list(layout.folders), "each document's folder", tuple(sorted(FOLDERS))),
        "formats": Knob("labels", list(layout.formats), "how each document is written", FORMATS),
        "names": Knob(
            "labels", list(layout.names), "how each document's file name begins", tuple(sorted(NAMES))
        ),
        "positions": Knob(
            "orders", list(map(list, layout.positions)), "each document's records, as its pages show them"
        ),
        "ranking": Knob("order", list(layout.ranking), "the documents, as a list or a search shows them"),
        "tools": Knob("names", list(layout.tools), "the tools' names"),
    }


def audited(layout: Layout, balanced: Layout, name: str) -> Layout:
    """Each neutraliser sets a part of its own to what the task has in store, so they commute and are idempotent."""
    if name in PLACEBOS:
        return replace(layout, placebos=sorted({*layout.placebos, name}))
    return replace(
        layout, **{cue: getattr(balanced, cue) for cue in (CUES if name == "b0" else [NEUTRALISERS[name]])}
    )
