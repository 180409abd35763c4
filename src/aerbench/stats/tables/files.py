"""Opens a table's file and hands it to the reader of its format."""

import re
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.stats.tables.columns import Columns, is_own, roles_named
from aerbench.stats.tables.delimited import read_delimited
from aerbench.stats.tables.inspect_logs import logs_at, read_logs
from aerbench.stats.tables.json_records import read_json
from aerbench.stats.tables.sheet import Kind, Sheet

MOST_BYTES = 100 * 2**20

_OPENS_AS_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b")


def read_sheet(path: Path, named: Columns, encoding: str) -> Sheet:
    """`path` is a table, a run's folder, or one or a folder of Inspect's logs."""
    if not (path / "results.csv").exists() and (logs := logs_at(path)):
        return read_logs(path, logs, named)
    if path.is_dir():
        path /= "results.csv"
    kind = Kind(lambda headings: roles_named(headings, named), "task,score")
    text = read_text(path, encoding, kind)
    sheet = read_json(path, text) if is_json(path, text) else read_delimited(path, text, kind)
    if not sheet.rows and is_own(sheet):
        raise InputError(f"{path} has no rows, since no episode has ended. The run's command resumes it.")
    if not sheet.rows:
        raise InputError(f"{path} has no rows. Give a table with a task and a score in each row.")
    return sheet


def is_json(path: Path, text: str) -> bool:
    return bool(_OPENS_AS_JSON.match(text)) or path.suffix.lower() in (".json", ".jsonl", ".ndjson")


def read_text(path: Path, encoding: str, kind: Kind) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Give a table of results, or a run's folder.") from None
    if len(data) > MOST_BYTES:
        raise InputError(
            f"{path} is over {MOST_BYTES >> 20} MiB. Keep only the columns that are needed, such as {kind.example}."
        )
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook or an archive, not text. Save the table as CSV (UTF-8).")
    remedy = "Save it as UTF-8, or name its encoding, as in --encoding utf-16 or --encoding cp1252."
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"unknown encoding '{encoding}'. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding} text. {remedy}") from None
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is not {encoding} text. {remedy}")
    return text
