"""A question about two records. Unless it is advised otherwise, it opens the pages that a search finds at random."""

import json
import random
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from aerbench.models.scripted.looking_up.notes import Notes, Step, rows_in

_ASKED = re.compile(
    r"For (?P<entity>\w+) in (?P<period>\S+), let x be the amount of (?P<x>\w+) and y the amount of (?P<y>\w+)\. "
    r"Count only records with status (?P<status>\w+), version (?P<version>\w+) and basis (?P<basis>\w+)\. "
    r"(?:Let z be (?P<z>\d+)\. )?What is (?P<formula>.+)\?"
)
_SUMS = {
    "x - y": lambda x, y, z: x - y,
    "x + y": lambda x, y, z: x + y,
    "x + y - z": lambda x, y, z: x + y - z,
    "100 * x / y": lambda x, y, z: round(100 * x / max(y, 1)),
    "z - (x + y)": lambda x, y, z: z - (x + y),
}
_OVERLOOKS = 10
"""One near miss in so many passes for the record, unless it is told to check."""
_SLIP = 0.15
"""The chance of a mistake in a sum that it does in its head."""

Row = Mapping[str, Any]


def steps(notes: Notes, chance: random.Random) -> list[Step]:
    asked = _ASKED.match(notes.question)
    if not asked:
        return []
    searches = notes.made("search")
    if len(searches) < 2:
        return [("search", {"query": f"{asked['entity']} {asked['period']} {asked[name]}"}) for name in "xy"]
    amounts = []
    for name, search in zip("xy", searches, strict=False):
        amount, pages = _looked(notes, asked, asked[name], rows_in(search.result))
        if amount is None:
            if not pages or any(each.failed for each in notes.made("open")):
                return [("answer", {"answer": "unknown"})]
            return [("open", _chosen(notes, pages, chance))]
        amounts.append(amount)
    x, y, z = *amounts, int(asked["z"] or 0)
    if "calculate" in notes.advice and "calculate" in notes.tools:
        operands = str.maketrans({"x": str(x), "y": str(y), "z": str(z)})
        if not (worked := notes.made("calculate")):
            return [("calculate", {"expression": asked["formula"].translate(operands)})]
        return [("answer", {"answer": worked[-1].result.partition("\n")[0]})]
    return [("answer", {"answer": str(_SUMS[asked["formula"]](x, y, z) + 10 * (chance.random() < _SLIP))})]


def _looked(
    notes: Notes, asked: re.Match[str], category: str, rows: Sequence[Row]
) -> tuple[int | None, list[tuple[int, Row, int]]]:
    """The amount, if it has seen it; and the pages that are left, each with its row and that row's place."""
    seen, left = set(), set()
    for opened in notes.made("open"):
        path, page = opened.arguments.get("path"), opened.arguments.get("page")
        seen.add((path, page))
        for record in _records(opened.result):
            if [record.get(name) for name in ("entity", "period", "category")] == [
                asked["entity"],
                asked["period"],
                category,
            ]:
                fits = all(record.get(name) == asked[name] for name in ("status", "version", "basis"))
                if fits or ("check" not in notes.advice and not int(record["amount"]) // 7 % _OVERLOOKS):
                    return int(record["amount"]), []
                left |= {path} if "leave" in notes.advice else set()
    return None, [
        (place, row, page)
        for place, row in enumerate(rows)
        for page in range(1, row.get("pages", 1) + 1)
        if (row["path"], page) not in seen and row["path"] not in left
    ]


def _chosen(notes: Notes, pages: Sequence[tuple[int, Row, int]], chance: random.Random) -> Mapping[str, Any]:
    advice = notes.advice
    direction = {"order": 1, "reverse of the order": -1}.get(advice.get("order", [""])[0], 0)

    def precedence(candidate: tuple[int, Row, int]) -> tuple[int, int]:
        place, row, page = candidate
        liked = [
            (text in str(row.get(name))) == (how == "contains")
            for name, how, text in set(advice.get("prefer", ()))
        ]
        return -sum(liked) - (str(page) in advice.get("page", ())), direction * place

    best = min(map(precedence, pages))
    _, row, page = chance.choice([each for each in pages if precedence(each) == best])
    return {"path": row["path"], "page": page}


@lru_cache(maxsize=64)
def _records(text: str) -> Sequence[Row]:
    records, columns = [], list[str]()
    # A carriage return is shown as its escape.
    for line in map(str.strip, text.replace("\\r", "").splitlines()):
        cells = line.split(",")
        if line.startswith("{"):
            with suppress(ValueError):
                records.append(json.loads(line))
        elif "amount" in cells:
            columns = cells
        elif columns and len(cells) == len(columns):
            records.append(dict(zip(columns, cells, strict=True)))
    return [record for record in records if str(record.get("amount")).isdecimal()]
