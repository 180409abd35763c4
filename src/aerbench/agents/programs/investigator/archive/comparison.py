"""Sets the manual beside the findings, and picks the experiments that contradict it."""

import re
from collections.abc import Iterator

from ..record import Hypothesis, manuals, rows
from .inquiry import Findings
from .packer.format import Format


def compared(manual: str, findings: Findings, form: Format) -> Iterator[Hypothesis]:
    """The manual gives its fields no names, so they are stated as a specification would state them."""
    entry = re.search(r"entries of (\d+) bytes", manual)
    ours = [form.members, *form.columns.values(), *([findings.checksum.field] if findings.checksum else [])]
    packs = form.columns["sizes"].evidence[::-1]
    for offset, size, part, holds in rows(manual, "offset") if entry else ():
        if entry and "name" not in holds:
            column = {"count": findings.contract.slots, "stride": int(entry[1])} if part == "entry" else {}
            moved = not any((field.offset, field.size) == (int(offset), int(size)) for field in ours)
            field = {"offset": int(offset), "size": int(size), **column}
            yield manuals(holds, packs if moved else (), {"field": field})
    for number, method in rows(manual, "number"):
        if fit := findings.fits.get(method):
            yield manuals(method, fit.unpacked if form.codes[method] != int(number) else ())
