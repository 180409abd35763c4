"""CSV and its kin. The separator and the header are those that best name the necessary columns."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.stats.tables.sheet import Kind, Row, Sheet, quoted, require_room

_SEPARATORS = (",", ";", "\t", "|", " ")
_HEADER_WITHIN = 50
_ROLES_WITHIN = 1000
_RULE = re.compile(r":?[-=]{3,}:?|")


def read_delimited(path: Path, text: str, kind: Kind) -> Sheet:
    # A cell may hold a whole transcript.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    separator, start, header = _find_header(path, text, kind)
    columns = _distinct(header)
    rows: list[Row] = []
    notes: list[str] = []
    size = 0
    for line, cells in _records(path, text, separator, after=start):
        if cells == header or all(_RULE.fullmatch(cell) for cell in cells):
            continue
        require_room(path, len(rows) + len(notes) + 1, size := size + len(cells))
        if (len(cells) == 1 and not kind.is_strict) or (
            cells[0].startswith("# ") and len(cells) != len(header)
        ):
            notes.append(
                f"{path}, line {line}: left out {quoted(cells[0])}, which is not a row of the table."
            )
        elif any(cells[len(columns) :]) or (kind.is_strict and len(cells) > len(header)):
            raise InputError(
                f"{path}, line {line}: {len(cells) if kind.is_strict else _width(cells)} cells under "
                f"{len(columns)} headings. "
                f"Put a cell that holds {separator!r} in double quotes, or add the missing heading."
            )
        else:
            rows.append(Row(f"line {line}", dict(zip(columns, cells, strict=False))))
    return Sheet(path, columns, rows, tuple(notes), separator)


def _find_header(path: Path, text: str, kind: Kind) -> tuple[str, int, list[str]]:
    """The separator, the header's line and its cells."""
    candidates = []
    for separator in _SEPARATORS:
        with suppress(InputError):
            for line, cells in islice(_records(path, text, separator, strict=False), _HEADER_WITHIN):
                filled, roles = sum(map(bool, cells)), kind.roles(cells[:_ROLES_WITHIN])
                # Spaces split any sentence, so they count only where nothing else finds both columns.
                if filled > 1 and (separator != " " or roles == 2):
                    candidates.append(((roles, separator != " ", filled, -line), (separator, line, cells)))
    if not candidates:
        raise InputError(
            f"{path} has no header. Start it with a line of column names, such as {kind.example}."
        )
    return max(candidates, key=lambda candidate: candidate[0])[1]


def _records(
    path: Path, text: str, separator: str, *, after: int = 0, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each record that starts after line `after`, with the line that it starts on."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if line > after:
                remedy = 'Close the quote right before the separator, and write a quote within a cell as "".'
                raise InputError(f"{path}, line {line}: broken quoting ({error}). {remedy}") from None
        else:
            if line > after:
                yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)


def _distinct(header: list[str]) -> tuple[str, ...]:
    """A repeated heading gets its count, as in `score#2`, so that a flag can name it."""
    seen: Counter[str] = Counter()
    names = []
    for place, heading in enumerate(header[: _width(header)], 1):
        seen[heading] += 1
        names.append(
            f"#{place}" if not heading else heading if seen[heading] == 1 else f"{heading}#{seen[heading]}"
        )
    return tuple(names)
