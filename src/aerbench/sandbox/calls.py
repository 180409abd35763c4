"""The bytes of a call through the door. native/door.c is the other end.

A request is its own size and then fields, each a size and that many bytes: the command's name, and for each
argument its text and its file (size -1 for none). A reply is a series of parts, each a kind, a size and that
many bytes. The kind is a stream or the index of an argument; the last part has the status as its size.
"""

import struct
from collections.abc import Iterator

from aerbench.core.environment import REFUSED, Observation
from aerbench.core.sandbox import Request

ADDRESS = "aer-door"
MAX_ARGUMENTS = 64
MAX_TEXT = 256 * 2**10
MAX_FILE = 2**20
MAX_FILES = 4 * 2**20

_SIZE = struct.Struct("=i")
_PART = struct.Struct("=qq")
_STDOUT, _STDERR, _EXIT = -1, -2, -3
_NO_FILE = -1
_MAX_FIELDS = 1 + 2 * MAX_ARGUMENTS

MAX_REQUEST = MAX_TEXT + MAX_FILES + _SIZE.size * (1 + _MAX_FIELDS)


class Malformed(Exception):
    """Bytes that the door's client never sends."""


def request_size(start: bytes | bytearray) -> int:
    """How many bytes are needed in all, as far as the first ones tell."""
    if len(start) < _SIZE.size:
        return _SIZE.size
    size: int = _SIZE.unpack_from(start)[0]
    if not _SIZE.size < size <= MAX_REQUEST or len(start) > size:
        raise Malformed
    return size


def decode_request(data: bytes) -> Request:
    fields = list(_fields(data))
    texts = [text for text in fields[:1] + fields[1::2] if text is not None]
    contents = fields[2::2]
    sizes = [len(file) for file in contents if file]
    if len(fields) % 2 == 0 or len(texts) != len(contents) + 1 or any(b"\0" in text for text in texts):
        raise Malformed
    if sum(map(len, texts)) > MAX_TEXT or sum(sizes) > MAX_FILES or max(sizes, default=0) > MAX_FILE:
        raise Malformed
    command, *args = [text.decode(errors="backslashreplace") for text in texts]
    files = {arg: file for arg, file in zip(args, contents, strict=True) if file is not None}
    return Request(command, tuple(args), files)


def _fields(data: bytes) -> Iterator[bytes | None]:
    at = _SIZE.size
    for _ in range(_MAX_FIELDS):
        if at + _SIZE.size > len(data):
            break
        (size,) = _SIZE.unpack_from(data, at)
        if size < _NO_FILE:
            break
        at += _SIZE.size
        yield None if size == _NO_FILE else data[at : at + size]
        at += max(size, 0)
    if at != len(data):
        raise Malformed


def encode_reply(request: Request, observation: Observation) -> list[bytes]:
    """In pieces, so that a large reply isn't copied. Files come first: a closed pipe can't lose them."""
    pieces: list[bytes] = []
    stderr, status = observation.stderr, observation.status
    for name, data in observation.files.items():
        if name in request.args:
            pieces += _PART.pack(request.args.index(name), len(data)), data
        else:
            message = f"{request.command}: {name} is not an argument, so it can't be written"
            stderr, status = stderr + Observation.refusal(message).stderr, REFUSED
    for kind, data in (_STDOUT, observation.stdout), (_STDERR, stderr):
        if data:
            pieces += _PART.pack(kind, len(data)), data
    pieces.append(_PART.pack(_EXIT, status))
    return pieces
