"""A table as text, whichever format it came in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from aerbench.core.errors import InputError

MOST_ROWS = 2_000_000
MOST_CELLS = 20_000_000


@dataclass(frozen=True)
class Kind:
    """What a table is expected to hold."""

    roles: Callable[[Sequence[str]], int]
    """How many of its two necessary columns these headings have."""
    example: str
    """Of a header."""
    is_strict: bool = False
    """Its cells are free text, so a line of the wrong width may be a row that lost its quotes."""


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    """Where a person finds it: "line 12", or "record 3" within one JSON document."""
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Sheet:
    path: Path
    columns: tuple[str, ...]
    rows: list[Row]
    notes: tuple[str, ...] = ()
    separator: str = ""

    def error(self, row: Row, message: str) -> InputError:
        return InputError(f"{self.path}, {row.place}: {message}")


def require_room(path: Path, rows: int, cells: int) -> None:
    """A short row takes a hundred times its bytes in memory, so a file's size is no bound."""
    if rows > MOST_ROWS or cells > MOST_CELLS:
        raise InputError(
            f"{path} has over {MOST_ROWS:,} rows or {MOST_CELLS:,} cells. Keep only those that are needed."
        )


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


def listed(names: list[str] | tuple[str, ...], most: int = 20) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + rest
