"""A folder of text documents."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from aerbench.core.errors import InputError

SUFFIXES = (".txt", ".md", ".markdown", ".text", ".csv", ".tsv")
MAX_DOCUMENTS = 100_000
MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_BYTES = 16 * 2**30

Stamps = tuple[tuple[str, int, int], ...]
"""Each document's path, size and time of change."""


@dataclass(frozen=True)
class Corpus:
    folder: Path
    paths: Sequence[str]
    digest: str

    def named(self, name: str) -> str:
        """The path of a document that a table names: by its path or its file's name, in any case."""
        found = [name] if name in self._by_name.get(_plain(name), ()) else self._by_name.get(_plain(name), [])
        if not found:
            raise InputError(
                f"there is no document {name[:120]!r} in {self.folder}. Add it as text, or mend its name."
            )
        if found[1:]:
            raise InputError(
                f"{name[:120]!r} could be {found[0]} or {found[1]}. Give its path in the folder."
            )
        return found[0]

    @cached_property
    def _by_name(self) -> Mapping[str, list[str]]:
        names: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            for name in {path, PurePosixPath(path).name, PurePosixPath(path).stem}:
                names[_plain(name)].append(path)
        return names | {
            _plain(path): [each for each in names[_plain(path)] if _plain(each) == _plain(path)]
            for path in self.paths
        }


def _plain(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./").casefold()


def stamps_of(folder: Path) -> Stamps:
    """Hidden files and folders are no documents."""
    if not folder.is_dir():
        raise InputError(f"there is no folder {folder}. Give --documents the one that holds the text files.")
    stamps = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(place, name) for name in names if not name.startswith(".")):
            if path.suffix.lower() in SUFFIXES and path.is_file():
                status = path.stat()
                if status.st_size > MAX_DOCUMENT_BYTES:
                    raise InputError(f"{path} is over {MAX_DOCUMENT_BYTES >> 20} MiB. Split it.")
                stamps.append((path.relative_to(folder).as_posix(), status.st_size, status.st_mtime_ns))
        if len(stamps) > MAX_DOCUMENTS:
            raise InputError(f"{folder} holds more than {MAX_DOCUMENTS:,} documents. Give a part of it.")
    if not stamps:
        raise InputError(f"{folder} holds no document. Save each as text, ending in {', '.join(SUFFIXES)}.")
    if sum(size for _, size, _ in stamps) > MAX_BYTES:
        raise InputError(f"{folder} holds more than {MAX_BYTES >> 30} GiB. Give a part of it.")
    return tuple(sorted(stamps))


def read_corpus(folder: Path, stamps: Stamps) -> Corpus:
    digest = hashlib.sha256()
    for path, *_ in stamps:
        if not path.isprintable():
            raise InputError(f"{folder} holds a file whose name isn't plain text: {path!r}. Rename it.")
        digest.update(path.encode() + hashlib.sha256(text_of(folder / path).encode()).digest())
    return Corpus(folder, [path for path, *_ in stamps], digest.hexdigest())


def text_of(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as that, or move it out of the folder.")
    return text
