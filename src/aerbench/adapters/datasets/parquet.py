"""Parquet files, with a fixed schema for each table, written a batch at a time."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from aerbench.core.ledger import to_json

_BATCH_BYTES = 32 * 2**20
_TEXT, _WHOLE, _REAL, _FLAG = pa.large_string(), pa.int64(), pa.float64(), pa.bool_()
_FILES = pa.list_(pa.struct({"path": _TEXT, "text": _TEXT, "base64": _TEXT}))
_FIGURES = pa.map_(pa.string(), _REAL)
_CALL = pa.struct({"id": _TEXT, "type": _TEXT, "function": pa.struct({"name": _TEXT, "arguments": _TEXT})})
_MESSAGE = pa.struct(
    {
        "role": _TEXT,
        "content": _TEXT,
        "reasoning_content": _TEXT,
        "tool_calls": pa.list_(_CALL),
        "tool_call_id": _TEXT,
    }
)
_TYPES = {
    **dict.fromkeys(
        ("format", "level", "scale", "trial", "part", "tokens", "cached_tokens", "actions"), _WHOLE
    ),
    **dict.fromkeys(("score", "seconds", "cpu_seconds", "cost"), _REAL),
    **dict.fromkeys(("isolated", "instrument_check", "solved", "rebuilt"), _FLAG),
    **dict.fromkeys(("public", "private", "files", "explanations"), _FILES),
    **dict.fromkeys(("scores", "measures"), _FIGURES),
    "budget": pa.struct(
        {"seconds": _REAL, "tokens": _WHOLE, "cpu_seconds": _REAL, "actions": _WHOLE, "cost": _REAL}
    ),
    "problems": pa.list_(_TEXT),
    "messages": pa.list_(_MESSAGE),
}
"""By column. Any other is text."""


class ParquetTable:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer: Any = None
        self._rows: list[dict[str, Any]] = []
        self._bytes = 0

    def add(self, row: dict[str, Any]) -> None:
        if self._writer is None:
            schema = pa.schema({name: _TYPES.get(name, _TEXT) for name in row})
            self._writer = pq.ParquetWriter(self._path, schema, compression="zstd")
        self._rows.append(row)
        self._bytes += len(to_json(row))
        if self._bytes > _BATCH_BYTES:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        self._writer.write_table(pa.Table.from_pylist(self._rows, self._writer.schema))
        self._rows, self._bytes = [], 0
