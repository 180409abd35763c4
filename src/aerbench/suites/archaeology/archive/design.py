"""One version of the archive format, as data; and the version that the manual describes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aerbench.blueprint import Field
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.archive.codecs import KINDS, Codec
from aerbench.suites.archaeology.mutations.checksums import PLAIN_SUM, Checksum
from aerbench.suites.archaeology.mutations.layout import lay_out
from aerbench.suites.archaeology.world import FULL_LEVEL

SIGNATURE = b"STCH"
HEADER = len(SIGNATURE) + 1
SLOTS = 4
NAME_BYTES = 8
"""With the NUL that ends it."""
MAX_MEMBER_BYTES = 1536
"""Wider than any window, and four such files fit in one run beside their archive."""
STORED = "stored"
_NAMES = Field("names", size=NAME_BYTES)


@dataclass(frozen=True)
class Method:
    name: str
    code: int
    codec: Codec


@dataclass(frozen=True)
class Decoy:
    """A byte of each entry that the packer works out from the member, and that nothing reads."""

    name: str
    source: str
    factor: int
    constant: int


@dataclass(frozen=True)
class Layout:
    fields: tuple[Field, ...]
    names: int
    """Where the first entry's name is."""
    entry: int
    """The bytes from one entry to the next."""
    end: int


@dataclass(frozen=True)
class Design:
    layout: Layout
    blank: bytes
    stored_code: int
    methods: tuple[Method, ...]
    """Those that compress, in the order of their rules."""
    alignment: int
    filler: int
    directory_sum: Checksum | None
    member_sum: Checksum | None
    decoys: tuple[Decoy, ...] = ()

    @property
    def parts(self) -> list[str]:
        """What `test` can verify."""
        return ["members", *["alignment"] * (self.alignment > 1), *["directory"] * bool(self.directory_sum)]


def base_design(settings: Settings, hosted: Sequence[Field] = ()) -> Design:
    full, alignment = settings.level >= FULL_LEVEL, 4 if settings.level else 1
    layout = laid_out([*header_fields(settings), *hosted], entry_fields(settings), alignment)
    kinds = [(kind, copy) for copy in range(1, settings.scale + 1) for kind in KINDS[: settings.level + 1]]
    methods = [
        Method(kind.kind + (str(copy) if copy > 1 else ""), code, kind.base())
        for code, (kind, copy) in enumerate(kinds, 1)
    ]
    checksum = PLAIN_SUM if full else None
    blank = (SIGNATURE + b"\x01").ljust(layout.end, b"\0")
    return Design(layout, blank, 0, tuple(methods), alignment, 0, checksum, checksum)


def header_fields(settings: Settings) -> list[Field]:
    checksum = Field("checksum", size=2, role="checksum", encode="checksum_of(data)")
    return [Field("members"), *[checksum] * (settings.level >= FULL_LEVEL)]


def entry_fields(settings: Settings) -> list[Field]:
    fields = [_NAMES, Field("methods"), Field("sizes", size=2, shown_as="size")]
    fields += [Field("lengths", size=2), Field("offsets", size=2)]
    return fields + [Field("sums", size=2)] * (settings.level >= FULL_LEVEL)


def laid_out(
    header: Sequence[Field], entry: Sequence[Field], alignment: int, gaps: Stream | None = None
) -> Layout:
    top, start = lay_out([(field,) for field in header], HEADER, gaps)
    first, end = lay_out([(field,) for field in entry], start, gaps)
    stride = end - start
    columns = {field.name: replace(field, count=SLOTS, stride=stride) for field in first}
    names = columns.pop(_NAMES.name).offsets[0]
    end = start + SLOTS * stride
    return Layout((*top, *columns.values()), names, stride, end + -end % alignment)
