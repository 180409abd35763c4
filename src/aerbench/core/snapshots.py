"""What `submission/` held along the way. The ledger has each snapshot's hashes, and a folder beside it the files."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from aerbench.core.files import Files, Tree, TreeLimits, write_durably
from aerbench.core.ledger import BrokenLedger, Event

SNAPSHOT = "snapshot"
SNAPSHOTS = "snapshots"
GRADED = 10
LIMITS = TreeLimits(entries=200, file_bytes=2**20, total_bytes=2 * 2**20)
MAX_BYTES = 32 * 2**20
"""Of all the distinct files of one episode."""
_UNSPACED = 50
_SPACING = 50
"""Past the first few, looks and snapshots are a fiftieth of the way so far apart, so their number grows slowly."""


@dataclass(frozen=True)
class Snapshot:
    actions: int
    tokens: int | None
    seconds: float
    hashes: Mapping[str, str]

    @classmethod
    def of(cls, event: Event) -> "Snapshot":
        return cls(event["actions"], event["tokens"], event["seconds"], event["submission"])

    def files(self, ledger: Path) -> Files:
        return stored_files(ledger, self.hashes)


def stored_files(ledger: Path, hashes: Mapping[str, str]) -> Files:
    """Raises BrokenLedger for one that is missing or changed."""
    return {name: _stored(ledger.with_name(SNAPSHOTS), digest) for name, digest in hashes.items()}


def _stored(folder: Path, digest: str) -> bytes:
    path = folder / Path(digest).name
    fits = path.is_file() and path.stat().st_size <= MAX_BYTES
    if not fits or hashlib.sha256(data := path.read_bytes()).hexdigest() != digest:
        raise BrokenLedger(f"{path} is missing, or is not the file that the ledger's snapshot names.")
    return data


def spread(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Those that are graded: the first, the last, and those farthest apart in time and actions."""
    if len(snapshots) <= GRADED:
        return list(snapshots)
    first, last = snapshots[0], snapshots[-1]

    def progress(place: int) -> float:
        each = snapshots[place]
        by_time = (each.seconds - first.seconds) / ((last.seconds - first.seconds) or 1)
        return by_time + (each.actions - first.actions) / ((last.actions - first.actions) or 1)

    chosen, rest = [0, len(snapshots) - 1], set(range(1, len(snapshots) - 1))
    while len(chosen) < GRADED:
        chosen.append(max(sorted(rest), key=lambda at: min(abs(progress(at) - progress(n)) for n in chosen)))
        rest.remove(chosen[-1])
    return [snapshots[place] for place in sorted(chosen)]


class Camera:
    """Takes an episode's snapshots. Files are stored under their hashes, so a resumed episode can't spoil any."""

    def __init__(self, ledger: Path, read: Callable[[TreeLimits], Tree], earlier: Sequence[Event]) -> None:
        self._folder = ledger.with_name(SNAPSHOTS)
        self._read = read
        self._count = len(earlier)
        self._hashes: Mapping[str, str] = earlier[-1]["submission"] if earlier else {}
        self._bytes = sum(path.stat().st_size for path in self._folder.glob("*"))
        self._next_action = 0
        self._next_second = 0.0

    def store(self, tree: Tree) -> Mapping[str, str]:
        """Whatever the spacing. The caller bounds the tree."""
        self._folder.mkdir(exist_ok=True)
        for name, digest in (hashes := tree.hashes()).items():
            write_durably(self._folder / digest, tree.files[name])
        return hashes

    def is_due(self, actions: int) -> bool:
        """Whether to look before an action. A script may make thousands within one shell command."""
        if due := actions >= self._next_action:
            self._next_action = actions + 1 + actions // _SPACING
        return due

    def look(self, seconds: float) -> Mapping[str, str] | None:
        """The hashes of a new snapshot, if the folder has changed."""
        if seconds < self._next_second:
            return None
        tree = self._read(LIMITS)
        if (hashes := tree.hashes()) == self._hashes:
            return None
        new = {h: tree.files[name] for name, h in hashes.items() if not (self._folder / h).exists()}
        if self._bytes + (size := sum(map(len, new.values()))) > MAX_BYTES:
            return None
        self._folder.mkdir(exist_ok=True)
        for digest, data in new.items():
            write_durably(self._folder / digest, data)
        self._hashes, self._bytes, self._count = hashes, self._bytes + size, self._count + 1
        if self._count >= _UNSPACED:
            self._next_second = seconds + seconds / _SPACING
        return hashes
