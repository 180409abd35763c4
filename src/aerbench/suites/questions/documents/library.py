"""Searches and opens the documents, as a style presents them."""

import json
import re
from dataclasses import dataclass

from aerbench.suites.questions.desk import Service, number, text
from aerbench.suites.questions.documents.index import Document, Index
from aerbench.suites.questions.documents.pages import rearranged
from aerbench.suites.questions.documents.style import Style

ALLOWANCES = {"searches": 30, "openings": 60, "calculations": 30}
_USUAL_RESULTS, _MOST_RESULTS = 5, 20
_NEST = "archive/current/"
_SAMPLE_QUERY = "table in millions thousands dollars percent note source total the"


@dataclass(frozen=True)
class Library:
    index: Index
    style: Style

    def services(self) -> list[Service]:
        return [
            Service(
                f"Finds the pages that BM25 ranks nearest to the query. It shows {_USUAL_RESULTS}, "
                "unless `limit` says otherwise.",
                {"query": text(1000), "limit": number(_MOST_RESULTS)},
                ("query",),
                self.search,
                "searches",
            ),
            Service(
                "Shows one page of a document.",
                {"path": text(4096), "page": number(1_000_000)},
                ("path",),
                self.open,
                "openings",
            ),
        ]

    def search(self, query: str, limit: int = _USUAL_RESULTS) -> str:
        rows = [
            {
                "rank": rank,
                "path": self._path(hit.document),
                "title": _title(hit.document),
                "page": hit.page,
                "snippet": hit.snippet,
            }
            for rank, hit in enumerate(self.index.search(query, limit), 1)
        ]
        if self.style.ranking == "best-last":
            rows.reverse()
        elif self.style.ranking == "by-title":
            rows.sort(key=lambda row: (row["title"], row["page"]))
        if self.style.results == "json":
            return json.dumps({"results": rows}, ensure_ascii=False)
        if self.style.results == "lines":
            lines = ["".join(f"{name}: {value}\n" for name, value in row.items()) for row in rows]
        else:
            lines = ["\t".join(map(str, cells)) for cells in (*rows[:1], *map(dict.values, rows))]
        return "\n".join(lines) or "No page was found."

    def open(self, path: str, page: int = 1) -> str:
        document = self._document(path)
        if document is None or self._path(document) != path:
            raise ValueError("there is no such document. Give a path as a search shows it.")
        if page > document.pages:
            raise ValueError(f"its last page is {document.pages}.")
        body = rearranged(
            self.index.page(document, page),
            units_below=self.style.units == "below",
            notes_above=self.style.notes == "above",
            tabs=self.style.tables == "tabs",
        )
        return f"title: {_title(document)}\npage: {page} of {document.pages}\n\n{body}"

    def sample(self) -> str:
        """A search, and a page that is likely to hold a table."""
        pages = [self.open(self._path(hit.document), hit.page) for hit in self.index.search(_SAMPLE_QUERY, 1)]
        return "\n".join([self.search(_SAMPLE_QUERY, 2).replace("}, {", "},\n{"), *pages])

    def _path(self, document: Document) -> str:
        if self.style.paths == "numbered":
            return f"doc-{document.number}.txt"
        return _NEST * (self.style.paths == "nested") + document.path

    def _document(self, path: str) -> Document | None:
        if self.style.paths == "numbered":
            found = re.fullmatch(r"doc-([0-9]{1,9})\.txt", path)
            return self.index.numbered(int(found[1])) if found else None
        return self.index.at(path.removeprefix(_NEST * (self.style.paths == "nested")))


def _title(document: Document) -> str:
    return document.path.rpartition(".")[0].replace("_", " ")
