"""What the reading tools show."""

from collections.abc import Iterable

from aerbench.core.ledger import to_json
from aerbench.suites.worlds.domain import Domain
from aerbench.suites.worlds.engine.actions import Given
from aerbench.suites.worlds.engine.store import Store, columns
from aerbench.suites.worlds.scenario import PAGE_ROWS, Row, table_of

_FLAGS = frozenset({"signed", "approved", "notified", "locked", "checked"})


class Views:
    def __init__(self, domain: Domain, store: Store) -> None:
        self._domain, self._store = domain, store
        self._encoded: dict[str, tuple[Row, bytes]] = {}
        """Each row as it was last shown. Encoding all the rows of a page is most of what it would cost."""

    def page(self, table: str, given: Given) -> tuple[list[str], int | None]:
        """The things on it, and the number of the next page if there is one."""
        page = given.get("page", 1)
        skip = (page - 1) * PAGE_ROWS
        if "contains" in given:
            every = self._store.select(table, given).items()
            things = [thing for thing, row in every if given["contains"] in str(row["text"])][skip:]
        else:
            things = self._store.things(table, given, skip=skip, most=PAGE_ROWS + 1)
        return things[:PAGE_ROWS], page + 1 if len(things) > PAGE_ROWS else None

    def as_json(self, things: Iterable[str]) -> bytes:
        """The list of their rows, in the domain's words."""
        parts = []
        for thing in things:
            row, last = self._store.written[thing], self._encoded.get(thing)
            if last is None or last[0] is not row:
                last = self._encoded[thing] = row, to_json(self._presented(table_of(thing), row))
            parts.append(last[1])
        return b"[%b]" % b",".join(parts)

    def _presented(self, table: str, row: Row) -> Row:
        names = (*columns(table), "text") if table == "files" else columns(table)
        return {self._domain.word(name): bool(row[name]) if name in _FLAGS else row[name] for name in names}
