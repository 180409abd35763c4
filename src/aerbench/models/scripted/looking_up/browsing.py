"""Any other question: it opens the first result, and answers with the last number on the line nearest the question."""

import re

from aerbench.models.scripted.looking_up.notes import Notes, Step, rows_in

_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def steps(notes: Notes) -> list[Step]:
    if not (searches := notes.made("search")):
        return [("search", {"query": notes.question[:1000]})]
    rows, opened = rows_in(searches[-1].result), notes.made("open")
    if rows and not opened:
        return [("open", {"path": rows[0]["path"], "page": rows[0].get("page", 1)})]
    asked = _words(notes.question)
    lines = [line for each in opened for line in each.result.splitlines()[2:] if _NUMBER.search(line)]
    nearest = max(lines, key=lambda line: len(_words(line) & asked), default="")
    return [("answer", {"answer": ["unknown", *_NUMBER.findall(nearest)][-1]})]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
