"""Keeps, of what earlier modules read, the records that BM25 ranks nearest to the brief."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import PositiveInt

from aerbench.agents.runtimes.calls import Outcome
from aerbench.agents.runtimes.module import Module, Section, Settings
from aerbench.agents.runtimes.prompts import prompt

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
"""A name such as `SO-1042` is one word."""


class _Settings(Settings):
    records: PositiveInt = 40


class Retrieval(Module):
    settings_kind = _Settings
    settings: _Settings

    def opening(self, sections: Sequence[Section]) -> Sequence[Section]:
        return [self._narrowed(section) if section.outcomes else section for section in sections]

    def _narrowed(self, section: Section) -> Section:
        records = [(outcome, record) for outcome in section.outcomes for record in _records(outcome.text)]
        texts = [f"{outcome.call.tool.name} {record}" for outcome, record in records]
        kept: list[Outcome] = []
        for place in _nearest(self.session.brief, texts, self.settings.records):
            outcome, record = records[place]
            if kept and kept[-1].call is outcome.call:
                record = f"{kept.pop().text}\n{record}"
            kept.append(replace(outcome, text=record))
        return Section(prompt("retrieval"), kept)


def _records(text: str) -> list[str]:
    """The rows of a JSON result, and then what is left of it. Of any other result, the lines."""
    try:
        result = json.loads(text)
    except (ValueError, RecursionError):
        return text.splitlines()
    fields = result if isinstance(result, dict) else {"": result}
    rows = [row for value in fields.values() if isinstance(value, list) for row in value]
    rest = {
        name: value for name, value in fields.items() if not isinstance(value, list) and name != "next_page"
    }
    return [json.dumps(record, ensure_ascii=False) for record in (*rows, rest) if record]


def _nearest(query: str, texts: Sequence[str], count: int) -> Sequence[int]:
    """Their places, in the order of the texts."""
    words = _WORD.findall(query.lower())
    if len(texts) <= count or not words:
        return range(min(count, len(texts)))
    import bm25s

    index = bm25s.BM25()
    index.index([_WORD.findall(text.lower()) for text in texts], show_progress=False)
    scores = index.get_scores(list(dict.fromkeys(words)))
    return sorted(sorted(range(len(texts)), key=lambda place: -scores[place])[:count])
