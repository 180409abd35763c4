"""The target's command line."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from ...fields import Field
from .format import Codec, Format, Member

_HEADER = 5
"""The signature and the version."""


@dataclass(frozen=True)
class Contract:
    """What the brief states."""

    methods: tuple[str, ...]
    parts: tuple[str, ...]
    slots: int
    longest_name: int
    largest: int


def _refuse(reason: str, status: int = 1) -> NoReturn:
    print(reason, file=sys.stderr)
    raise SystemExit(status)


def _read(path: str) -> bytes:
    if not Path(path).is_file():
        _refuse(f"cannot open {path}")
    return Path(path).read_bytes()


@dataclass(frozen=True)
class Archiver:
    contract: Contract
    format: Format
    codecs: Mapping[str, Codec]
    checksum: tuple[Field, Callable[[bytes], int]] | None = None

    def main(self, args: Sequence[str]) -> None:
        slots = self.contract.slots
        match args:
            case ["pack", path, *words] if len(words) in range(0, 2 * slots + 1, 2):
                Path(path).write_bytes(self._pack(words[::2], self._names(words[1::2])))
            case ["list", path]:
                file = self._open(path)
                for slot, (name, method) in enumerate(self._entries(file)):
                    print(name, method, self.format.cell("sizes", slot).read(file))
            case ["unpack", path, *names] if 1 <= len(names) <= slots:
                contents = [self._content(self._open(path), name) for name in self._names(names)]
                for name, content in zip(names, contents, strict=True):
                    Path(name).write_bytes(content)
            case ["test", path, *parts] if len(parts) <= 1 and set(parts) <= set(self.contract.parts):
                file = self._open(path)
                if not all(self._is_sound(file, part) for part in parts or self.contract.parts):
                    _refuse("damaged archive")
                print("ok")
            case _:
                _refuse("wrong usage", 2)

    def _names(self, names: Sequence[str]) -> Sequence[str]:
        if len(set(names)) < len(names) or not all(
            0 < len(name) <= self.contract.longest_name for name in names
        ):
            _refuse("names must be short, and differ", 2)
        return names

    def _pack(self, methods: Sequence[str], names: Sequence[str]) -> bytes:
        if not set(methods) <= set(self.contract.methods):
            _refuse("unknown method", 2)
        members = []
        for method, name in zip(methods, names, strict=True):
            if len(content := _read(name)) > self.contract.largest:
                _refuse(f"{name} is too large")
            members.append(Member(name.encode(), method, content, self._codec(method).encode(content)))
        return self._signed(self.format.archive(members))

    def _signed(self, archive: bytes) -> bytes:
        file = bytearray(archive)
        if self.checksum:
            field, checksum_of = self.checksum
            field.write(file, checksum_of(archive))
        return bytes(file)

    def _codec(self, method: str) -> Codec:
        return self.codecs.get(method) or _refuse(f"the method {method} wasn't worked out")

    def _open(self, path: str) -> bytes:
        file, blank = _read(path), self.format.blank
        if len(file) < len(blank) or file[:_HEADER] != blank[:_HEADER]:
            _refuse("not an archive of this version")
        return file

    def _entries(self, file: bytes) -> list[tuple[str, str]]:
        """Each member's name and method."""
        form, entries = self.format, []
        methods = {code: method for method, code in form.codes.items()}
        if not 0 <= form.members.read(file) <= self.contract.slots:
            _refuse("a wrong number of members")
        for slot in range(form.members.read(file)):
            name = file[form.names + slot * form.entry :].partition(b"\0")[0].decode(errors="replace")
            method = methods.get(form.cell("methods", slot).read(file)) or _refuse("an unknown method")
            entries.append((name, method))
        return entries

    def _content(self, file: bytes, wanted: str) -> bytes:
        found = {name: (slot, method) for slot, (name, method) in enumerate(self._entries(file))}
        slot, method = found.get(wanted) or _refuse(f"no member is named {wanted}")
        start, length, size = (
            self.format.cell(each, slot).read(file) for each in ("offsets", "lengths", "sizes")
        )
        content = self._codec(method).decode(file[start : start + length])
        if (
            content is None
            or len(content) != size
            or not len(self.format.blank) <= start <= len(file) - length
        ):
            _refuse("a damaged record")
        return content

    def _is_sound(self, file: bytes, part: str) -> bool:
        form = self.format
        if part == "directory":
            return self._signed(file) == file
        entries = self._entries(file)
        if part == "alignment":
            return not any(
                form.cell("offsets", slot).read(file) % form.alignment for slot in range(len(entries))
            )
        contents = [self._content(file, name) for name, _ in entries]
        return not form.member_sum or all(
            form.cell("sums", slot).read(file) == form.member_sum.of(content)
            for slot, content in enumerate(contents)
        )
