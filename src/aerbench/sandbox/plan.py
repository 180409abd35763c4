"""A layout as Landlock can give it. native/landlock/routes.c is the other end.

Landlock grants a folder with all that is under it. So a folder that holds something masked is granted entry by
entry, and whatever the layout makes up is written to the sandbox's own folder, to which its path is routed.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from aerbench.core.sandbox import WORKSPACE
from aerbench.sandbox.layout import OWN, Data, Empty, Entry, Link, Shown, is_shown

_FOLDER, _DISK_BYTES, _VARIABLE = "F", "B", "E"
_READABLE, _DEVICE = "R", "D"
"""What commands have rights to."""
_HOST, _LISTED, _MADE_UP = "H", "L", "M"
"""Routes: to the host's own path, to a folder of the host's that the supervisor opens, and to a made-up one."""

_DEVICES = tuple(Path("/dev", name) for name in ("null", "zero", "full", "random", "urandom", "tty", "ptmx"))
_UNGRANTED = (Path("/proc"), *(Path("/dev", name) for name in ("fd", "stdin", "stdout", "stderr")))
_PLACES = {Path(WORKSPACE): "workspace", Path("/tmp"): "tmp", Path("/dev/shm"): "shm"}


class Plan:
    def __init__(self, entries: dict[Path, Entry], folder: Path) -> None:
        """`folder` is the sandbox's own, on the host."""
        self._folder = folder
        self._entries = entries if folder.parent in _PLACES else {folder.parent: Empty(), **entries}
        self._hosts = {
            path
            for path, entry in entries.items()
            if isinstance(entry, Shown | Link) and OWN not in path.parents
        }
        self._masked = {path for path in entries.keys() - self._hosts if is_shown(path.parent, entries)}
        # Such as /tmp/agent for a mount of /tmp/agent/bin, which would otherwise be sought in the sandbox's /tmp.
        ways = {way for path in self._entries for way in path.parents if way.parent in _PLACES}
        ways |= {path for path in self._entries if path.parent in _PLACES}
        tops = (Path("/"), *(self._masked | ways) - self._hosts)
        self._stand_ins = {top: folder / "view" / str(number) for number, top in enumerate(tops)}

    def encode(self, disk_bytes: int, environment: Mapping[str, str]) -> bytes:
        """Words that each begin with their kind and end with a NUL."""
        parents = {path.parent for path in self._masked}
        listed = {
            above for path in parents for above in (path, *path.parents) if is_shown(above, self._entries)
        }
        whole = [path for path in self._hosts - listed if isinstance(self._entries[path], Shown)]
        words = [
            f"{_FOLDER}{self._folder}",
            f"{_DISK_BYTES}{disk_bytes}",
            *(f"{_VARIABLE}{name}={value}" for name, value in environment.items()),
            *(f"{_READABLE}{path}" for path in (*whole, *self._unmasked_entries(listed))),
            *(f"{_DEVICE}{os.path.realpath(path)}" for path in _DEVICES),
            *(f"{_HOST}{path}" for path in (*self._hosts - listed, *_DEVICES, *_UNGRANTED)),
            *(f"{_LISTED}{path}" for path in listed),
            *(f"{_MADE_UP}{top}".removesuffix("/") for top in self._stand_ins),
        ]
        return os.fsencode("\0".join(words) + "\0")

    def make_up(self) -> None:
        """Writes the made-up folders, in which each of the host's entries is a link to it. A masked file is absent."""
        links = {path: path for path in (*self._hosts, *_DEVICES, *_UNGRANTED)}
        links |= {path: self._folder / name for path, name in _PLACES.items()}
        for path, entry in self._entries.items():
            if isinstance(entry, Empty):
                self._stand_in(path).mkdir(exist_ok=True)
            elif isinstance(entry, Data) and path not in self._masked:
                self._stand_in(path).write_bytes(entry.contents)
            elif isinstance(entry, Link):
                links.setdefault(path, entry.target)
        # Last, and with every folder already made, so that nothing is written through one to the host.
        own = {
            self._stand_in(path): target
            for path, target in links.items()
            if not is_shown(path.parent, self._entries) and path.parent not in _PLACES
        }
        for path, target in own.items():
            path.symlink_to(target)

    def _stand_in(self, path: Path) -> Path:
        """In a folder that exists."""
        top = next(above for above in (path, *path.parents) if above in self._stand_ins)
        own = self._stand_ins[top] / path.relative_to(top)
        if not own.parent.is_dir():
            own.parent.mkdir(parents=True)
        return own

    def _unmasked_entries(self, listed: set[Path]) -> Iterator[str]:
        """Not links, since Landlock judges where one leads."""
        apart = {str(path) for path in listed | self._masked}
        for folder in listed:
            with suppress(PermissionError), os.scandir(folder) as found:
                yield from (each.path for each in found if each.path not in apart and not each.is_symlink())
