"""What the reading tools show."""

from collections.abc import Mapping

from aerbench.suites.worlds.domain import Domain
from aerbench.suites.worlds.engine.actions import Given
from aerbench.suites.worlds.engine.store import Store
from aerbench.suites.worlds.scenario import PAGE_ROWS, Row

_FLAGS = ("signed", "approved", "notified", "locked", "checked")


def read_page(store: Store, table: str, given: Given) -> tuple[Mapping[str, Row], int | None]:
    """The rows, and the number of the next page if there is one."""
    page = given.get("page", 1)
    skip = (page - 1) * PAGE_ROWS
    if "contains" in given:
        every = store.select(table, given).items()
        rows = dict([(thing, row) for thing, row in every if given["contains"] in str(row["text"])][skip:])
    else:
        rows = store.select(table, given, skip=skip, most=PAGE_ROWS + 1)
    if len(rows) <= PAGE_ROWS:
        return rows, None
    return dict(list(rows.items())[:PAGE_ROWS]), page + 1


def presented(domain: Domain, rows: Mapping[str, Row]) -> list[Row]:
    first = next(iter(rows.values()), {})
    words = [domain.word(name) for name in first]
    flags = [name for name in _FLAGS if name in first]
    shown = [dict(zip(words, row.values(), strict=True)) for row in rows.values()]
    for flag in flags:
        for row in shown:
            row[flag] = bool(row[flag])
    return list(shown)
