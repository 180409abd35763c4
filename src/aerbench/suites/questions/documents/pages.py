"""Cuts a document into pages, and moves what stands around its tables."""

import re
from collections.abc import Iterator
from itertools import groupby

PAGE_CHARACTERS = 6000
_LEAD_CHARACTERS = 400
_UNITS = re.compile(
    r"\b(in|units?:?)\s+(\S+\s+){0,2}?(thousands|millions|billions|dollars|percent)\b|^\W*units?:",
    re.IGNORECASE,
)
_NOTE = re.compile(r"\W*(notes?|sources?)\s*[:.-]|\s*(\d{1,2}/|\*+|\[\d{1,2}\])\s", re.IGNORECASE)


def pages_of(text: str) -> list[str]:
    """They join to the text. A page ends at a blank line where it can, but not just before a table."""
    pages, start = [], 0
    while len(text) - start > PAGE_CHARACTERS:
        least, most = start + PAGE_CHARACTERS // 2, start + PAGE_CHARACTERS
        end = text.rfind("\n\n", least, most)
        while end > 0 and "\n|" in text[end : end + _LEAD_CHARACTERS]:
            end = text.rfind("\n\n", least, end)
        if end < 0:
            end = max(text.rfind("\n", least, most), 0) or max(text.rfind(" ", least, most), 0) or most - 1
        pages.append(text[start : end + 1])
        start = end + 1
    return [*pages, text[start:]]


def rearranged(page: str, *, units_below: bool, notes_above: bool, tabs: bool) -> str:
    """A line that is moved says which table it belongs to, since its place no longer does."""
    runs = [list(lines) for _, lines in groupby(page.split("\n"), _is_row)]
    for place, table in enumerate(runs):
        if not _is_row(table[0] if table else ""):
            continue
        if tabs:
            table[:] = [
                "\t".join(cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip()[1:].removesuffix("|")))
                for row in table
            ]
        notes = list(_taken_notes(runs[place + 1])) if notes_above and runs[place + 1 :] else []
        units = _taken_units(runs[place - 1]) if units_below and place else []
        table[:0] = [f"For the table below: {line}" for line in notes]
        table += [f"For the table above: {line}" for line in units]
    return "\n".join(line for lines in runs for line in lines)


def _is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def _taken_units(before: list[str]) -> list[str]:
    last = max((place for place, line in enumerate(before) if line.strip()), default=None)
    if last is None or len(before[last]) > _LEAD_CHARACTERS or not _UNITS.search(before[last]):
        return []
    return [before.pop(last)]


def _taken_notes(after: list[str]) -> Iterator[str]:
    place = 0
    while place < len(after) and (not after[place].strip() or _NOTE.match(after[place])):
        if after[place].strip():
            yield after.pop(place)
        else:
            place += 1
