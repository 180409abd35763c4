"""An episode's events: append-only JSON Lines, each hashing the one before.

A line is a JSON object that ends `,"hash":"<64 hex digits>"}`. The hash is SHA-256 of the previous line's hash
(nothing, for the first line) followed by all of this line's bytes before that ending.
"""

import base64
import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from aerbench.core.errors import AerError
from aerbench.core.json_text import has_more_values

FORMAT = 1
MAX_EVENT_BYTES = 256 * 2**20
MAX_EVENT_VALUES = 5_000_000
NEXT_EPISODE = "next_episode"
"""The kind of event that stands between two episodes of a series."""
STEP = "step"
INTERVENTION = "intervention"
Event = Mapping[str, Any]
_ENDING = b',"hash":"%s"}\n'
_ENDING_BYTES = len(_ENDING % bytes(64))
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class BrokenLedger(AerError):
    """A line is not what was written."""


def to_json(value: object) -> bytes:
    """Always valid UTF-8: a lone surrogate, which no strict JSON reader accepts, becomes a question mark."""
    return _ENCODER.encode(value).encode(errors="replace")


def store_output(data: bytes) -> str | dict[str, str]:
    """Output stays readable where it is UTF-8, and exact where it isn't."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def load_output(stored: str | Mapping[str, str]) -> bytes:
    return stored.encode() if isinstance(stored, str) else base64.b64decode(stored["base64"])


def _link(previous: bytes, body: bytes) -> bytes:
    return hashlib.sha256(previous + body).hexdigest().encode()


class Ledger:
    """Writes each event through to the file and keeps none in memory."""

    def __init__(self, path: Path, keep_bytes: int | None = None) -> None:
        """With `keep_bytes` it goes on from that point of a ledger that is already there."""
        self.path = path
        self.size = keep_bytes or 0
        self._head = b""
        self._count = 0
        if keep_bytes:
            os.truncate(path, keep_bytes)
            for event in read_ledger(path):
                self._head, self._count = event["hash"].encode(), event["n"] + 1
        self._file = path.open("ab" if keep_bytes else "xb")

    @property
    def head(self) -> str:
        return self._head.decode()

    @property
    def events(self) -> int:
        return self._count

    def positions(self, kind: str, *, whole_series: bool = False) -> list[int]:
        """Of the events of one kind that the present episode has written."""
        found: list[int] = []
        position = 0
        with self.path.open("rb") as file:
            for line in file:
                if (seen := json.loads(line)["kind"]) == kind:
                    found.append(position)
                elif seen == NEXT_EPISODE and not whole_series:
                    found.clear()
                position += len(line)
        return found

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def append(self, kind: str, details: Event, **encoded: bytes) -> int:
        """`encoded` are details that are JSON already. Returns the event's position, for `event_at`."""
        body = to_json({"n": self._count, "kind": kind, **details})[:-1]
        for name, value in encoded.items():
            body += b',"%s":%s' % (name.encode(), value)
        self._head = _link(self._head, body)
        position = self.size
        self.size += self._file.write(body + _ENDING % self._head)
        self._file.flush()
        self._count += 1
        return position

    def event_at(self, position: int) -> Event:
        with self.path.open("rb") as file:
            file.seek(position)
            event: Event = json.loads(file.readline())
        return event

    def close(self) -> None:
        self._file.close()


def read_ledger(path: Path) -> Iterator[Event]:
    """Yields the events, each after checking its hash."""
    head = b""
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_EVENT_BYTES + 1), b""), 1):
            if len(line) > MAX_EVENT_BYTES or has_more_values(line, MAX_EVENT_VALUES):
                raise BrokenLedger(
                    f"{path}, line {number}: it holds more than {MAX_EVENT_BYTES >> 20} MiB or "
                    f"{MAX_EVENT_VALUES:,} values, which is too much for one event."
                )
            head = _link(head, line[:-_ENDING_BYTES])
            if line[-_ENDING_BYTES:] != _ENDING % head:
                raise BrokenLedger(f"{path}, line {number}: the hash doesn't match. The ledger was changed.")
            if (event := _event_in(line)) is None:
                raise BrokenLedger(f"{path}, line {number}: this is no event. The ledger was changed.")
            yield event


def _event_in(line: bytes) -> Event | None:
    with suppress(ValueError, RecursionError):
        if isinstance(event := json.loads(line), dict) and isinstance(event.get("kind"), str):
            return event
    return None
