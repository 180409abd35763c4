"""A day's state: rows in SQLite, the text of files in a folder, and a digest of both."""

import hashlib
import sqlite3
import tempfile
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from aerbench.suites.worlds.scenario import Row, Value, table_of

_SCHEMA = files(__package__).joinpath("schema.sql").read_text()


@cache
def columns(table: str) -> tuple[str, ...]:
    """Without `thing`. Only these and the tables' names are ever spelt into a statement."""
    database = sqlite3.connect(":memory:")
    database.executescript(_SCHEMA)
    names = database.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall()
    database.close()
    return tuple(name for (name,) in names[1:])


class Store:
    def __init__(self, rows: Mapping[str, Row]) -> None:
        # The session takes calls from several threads, one at a time.
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.executescript(_SCHEMA)
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._hashes: dict[str, int] = {}
        self.written: dict[str, Row] = {}
        """Saves several queries a call. A write replaces a row, and never changes one in place.

        The database finds what a list shows, and the judge reads the database and the folder.
        """
        self._sum = 0
        self.digest = f"{0:016x}"
        for thing, row in rows.items():
            self.put(thing, row)

    def get(self, thing: str) -> Row | None:
        return self.written.get(thing)

    def select(self, table: str, equal: Mapping[str, Value]) -> dict[str, Row]:
        return {values[0]: self._row(table, values) for values in self._query("*", table, equal, 0, -1)}

    def things(self, table: str, equal: Mapping[str, Value], *, skip: int, most: int) -> list[str]:
        return [thing for (thing,) in self._query("thing", table, equal, skip, most)]

    def _query(self, what: str, table: str, equal: Mapping[str, Value], skip: int, most: int) -> list[Any]:
        names = [name for name in columns(table) if name in equal]
        where = " AND ".join([f"{name} = ?" for name in names]) or "1"
        return self._database.execute(
            f"SELECT {what} FROM {table} WHERE {where} ORDER BY thing LIMIT ? OFFSET ?",
            (*map(equal.__getitem__, names), most, skip),
        ).fetchall()

    def put(self, thing: str, row: Row) -> None:
        table = table_of(thing)
        values = (thing, *map(row.__getitem__, columns(table)))
        self._database.execute(f"REPLACE INTO {table} VALUES (?{',?' * (len(values) - 1)})", values)
        self.written[thing] = row
        if table == "files":
            self._path(row["file"]).write_bytes(str(row["text"]).encode())
        if table != "inbox":
            told = ascii((values, row.get("text"))).encode()
            self._account(thing, int.from_bytes(hashlib.blake2b(told, digest_size=8).digest()))

    def delete_file(self, thing: str, file: Value) -> None:
        self._database.execute("DELETE FROM files WHERE thing = ?", (thing,))
        self._path(file).unlink()
        del self.written[thing]
        self._account(thing, 0)

    def close(self) -> None:
        self._database.close()
        if self._folder:
            self._folder.cleanup()

    def _account(self, thing: str, hashed: int) -> None:
        self._sum ^= self._hashes.get(thing, 0) ^ hashed
        self._hashes[thing] = hashed
        self.digest = f"{self._sum:016x}"

    def _row(self, table: str, values: tuple[Value, ...]) -> Row:
        row = dict(zip(columns(table), values[1:], strict=True))
        if table == "files":
            row["text"] = self._path(row["file"]).read_bytes().decode()
        return row

    def _path(self, file: Value) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="aer-world-")
        return Path(self._folder.name, str(file))
