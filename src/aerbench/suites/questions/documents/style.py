"""How documents and results are presented."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.core.presentation import Knob

_CHOICES = {
    "notes": ("where a table's notes and sources stand", ("below", "above")),
    "paths": ("what a document is opened by; its title is always shown", ("released", "numbered", "nested")),
    "ranking": (
        "the order of a search's results, each of which states its rank",
        ("best-first", "best-last", "by-title"),
    ),
    "results": ("how a search's results are written", ("json", "lines", "table")),
    "tables": ("what stands between a table's cells", ("pipes", "tabs")),
    "units": ("where a table's line of units stands", ("above", "below")),
}


@dataclass(frozen=True, kw_only=True)
class Style:
    notes: str = "below"
    paths: str = "released"
    ranking: str = "best-first"
    results: str = "json"
    tables: str = "pipes"
    units: str = "above"
    tools: Sequence[str] = ("search", "open_document", "calculate", "answer")


def knobs_of(style: Style) -> dict[str, Knob]:
    knobs = {
        name: Knob("choice", getattr(style, name), about, choices)
        for name, (about, choices) in _CHOICES.items()
    }
    return knobs | {"tools": Knob("names", list(style.tools), "the tools' names")}
