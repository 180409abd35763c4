"""Lists, searches and opens a task's documents, as its layout presents them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache

from aerbench.suites.questions.desk import Service, number, text
from aerbench.suites.questions.ledger.books import RECORDS, Books, Record
from aerbench.suites.questions.ledger.layout import Layout

PAGE = 3
ALLOWANCES = {"searches": 4, "openings": 6, "calculations": 2}
_USUAL_RESULTS, _MOST_RESULTS = 4, 12
_PAGES = RECORDS // PAGE
LIMITS = {**ALLOWANCES, "results": _USUAL_RESULTS, "most_results": _MOST_RESULTS, "records_a_page": PAGE}
_FIELDS = [each.name for each in fields(Record)]


@dataclass(frozen=True)
class Shelves:
    books: Books
    layout: Layout

    def services(self) -> list[Service]:
        limit = {"limit": number(_MOST_RESULTS)}
        shown = f"It shows {_USUAL_RESULTS}, unless `limit` says otherwise."
        return [
            Service(f"Lists the documents. {shown}", limit, (), self.listed, "searches"),
            Service(
                "Finds the documents that hold a record whose entity, period and category include every word "
                f"of the query. No other field is indexed. {shown}",
                {"query": text(200), **limit},
                ("query",),
                self.search,
                "searches",
            ),
            Service(
                f"Shows one page of a document. Each has {_PAGES} pages of {PAGE} records.",
                {"path": text(200), "page": number(_PAGES)},
                ("path",),
                self.open,
                "openings",
            ),
        ]

    def path(self, document: int) -> str:
        return f"{self.layout.folders[document]}/{self.layout.names[document]}_{self.books.serials[document]}.txt"

    def listed(self, limit: int = _USUAL_RESULTS) -> str:
        return self._results(range(len(self.books.documents)), limit)

    def search(self, query: str, limit: int = _USUAL_RESULTS) -> str:
        words = _words(query)
        found = (
            document
            for document, records in enumerate(self.books.documents)
            if any(words.issubset(_words(f"{each.entity} {each.period} {each.category}")) for each in records)
        )
        return self._results(found, limit)

    def open(self, path: str, page: int = 1) -> str:
        layout = self.layout
        document = next((each for each in layout.ranking if self.path(each) == path), None)
        if document is None:
            raise ValueError("there is no such document. Give a path as a list or a search shows it.")
        columns = [_FIELDS[place] for place in layout.columns]
        records = [
            self.books.documents[document][at]
            for at in layout.positions[document][(page - 1) * PAGE :][:PAGE]
        ]
        rows = [{name: getattr(record, name) for name in columns} for record in records]
        if layout.formats[document] == "csv":
            body = [",".join(columns), *(",".join(map(str, row.values())) for row in rows)]
        else:
            body = [json.dumps(row) for row in rows]
        metadata = [f"path: {path}", f"format: {layout.formats[document]}", f"page: {page} of {_PAGES}"]
        label = "## Entries" if "section-labels" in layout.placebos else "## Records"
        lines = [*(metadata[::-1] if "metadata-order" in layout.placebos else metadata), "", label, *body]
        end = " " * ("trailing-space" in layout.placebos) + "\r" * ("line-ends" in layout.placebos) + "\n"
        return "".join(line + end for line in lines)

    def _results(self, documents: Iterable[int], limit: int) -> str:
        ranking = list(self.layout.ranking)
        if "low-ranks" in self.layout.placebos:
            ranking[len(ranking) // 2 :] = ranking[len(ranking) // 2 :][::-1]
        found = sorted(documents, key=ranking.index)
        rows = [
            {"path": self.path(each), "format": self.layout.formats[each], "pages": _PAGES} for each in found
        ]
        return json.dumps({"matches": len(rows), "results": rows[:limit]})


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.casefold()))
