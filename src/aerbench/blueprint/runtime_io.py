"""The program built-ins of generated Python: arguments, files, output and the exit status.

A stand-alone program holds this text after that of `runtime.py`, less the lines that start with `from`.
"""

import os
import sys
from collections.abc import Callable

from aerbench.blueprint.runtime import ARRAY_BYTES, CAUSES, Bytes, Data, Trap, reserve, spend

FAULT_STATUS = 70
OUTPUT_BYTES = 2**20


class Exit(Exception):
    """Raised by `fail`, with the status and the message."""


class Disk:
    """The files under the current folder. The interpreter puts a dictionary in its place."""

    def exists(self, path: bytes) -> bool:
        return os.path.isfile(path)  # noqa: PTH113

    def read(self, path: bytes) -> bytes:
        with open(path, "rb") as file:  # noqa: PTH123
            return file.read(ARRAY_BYTES + 1)

    def write(self, path: bytes, data: bytes) -> None:
        os.makedirs(os.path.dirname(path) or b".", exist_ok=True)  # noqa: PTH103, PTH120
        with open(path, "wb") as file:  # noqa: PTH123
            file.write(data)


arguments: list[bytes] = []
disk = Disk()
output = bytearray()


def argc() -> int:
    return len(arguments)


def arg(index: int) -> bytearray:
    found = arguments[index]
    reserve(len(found))
    return Bytes(found)


def plain_path(path: Data) -> bytes:
    """The path without a leading `./`; empty unless it is printable ASCII and stays under the folder."""
    spend(200)
    if len(path) > 255:
        return b""
    name = bytes(path).removeprefix(b"./")
    printable = name.isascii() and name.decode().isprintable()
    return name if printable and {b"", b".", b".."}.isdisjoint(name.split(b"/")) else b""


def exists(path: Data) -> bool:
    name = plain_path(path)
    return bool(name) and disk.exists(name)


def read(path: Data) -> bytearray:
    name = plain_path(path)
    try:
        data = disk.read(name) if name and disk.exists(name) else None
    except OSError:
        data = None
    if data is None:
        raise Trap("can't read file")
    reserve(len(data))
    return Bytes(data)


def write(path: Data, data: Data) -> None:
    name = plain_path(path)
    spend(2000 + len(data) // 4)
    if not name:
        raise Trap("can't write file")
    try:
        disk.write(name, bytes(data))
    except OSError:
        raise Trap("can't write file") from None


def say(text: Data) -> None:
    if len(output) + len(text) > OUTPUT_BYTES:
        raise Trap("too much output")
    output.extend(text)


def fail(status: int, message: Data) -> None:
    raise Exit(status & 255, bytes(message))


def cause_of(error: Exception) -> str:
    return CAUSES.get(type(error)) or str(error)


def outcome(main: "Callable[[], int | None]") -> tuple[int, bytes]:
    """Runs `main`, and gives the exit status and what goes to stderr."""
    try:
        return (main() or 0) & 255, b""
    except Exit as stop:
        return stop.args[0], stop.args[1]
    except (Trap, *CAUSES) as error:
        return FAULT_STATUS, f"fault: {cause_of(error)}\n".encode()


def start(main: "Callable[[], int | None]") -> None:
    arguments.extend(map(os.fsencode, sys.argv[1:]))
    status, message = outcome(main)
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()
    sys.stderr.buffer.write(message)
    sys.exit(status)
