"""Reads the lists that a runtime shows at the end of a request."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

_LIST = re.compile(r"^<(\w+)>\n(.*?)\n</\1>$", re.DOTALL | re.MULTILINE)
_NUMBERED = re.compile(r"(\d+)\. (.*)")


@dataclass(frozen=True)
class Entry:
    text: str
    note: str


@dataclass(frozen=True)
class Lists:
    entries: Mapping[str, Sequence[Entry]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Sequence[Entry]:
        return self.entries.get(name, ())

    def texts(self, *names: str) -> list[str]:
        """Without what is marked as unconfirmed."""
        return [each.text for name in names for each in self[name] if not each.note.endswith("unconfirmed")]

    @cached_property
    def goals(self) -> dict[int, str]:
        return dict(self._numbered("goals", ""))

    @cached_property
    def dropped(self) -> set[str]:
        return {text for _, text in self._numbered("goals", "dropped")}

    @cached_property
    def written(self) -> list[str]:
        """All that the goals now say."""
        return [*self.goals.values(), *(text for _, text in self._numbered("amendments", ""))]

    def _numbered(self, name: str, note: str) -> list[tuple[int, str]]:
        found = (_NUMBERED.match(each.text) for each in self[name] if each.note == note)
        return [(int(each[1]), each[2]) for each in found if each]


def lists_in(text: str) -> Lists:
    return Lists({name: list(map(_entry, lines.splitlines())) for name, lines in _LIST.findall(text)})


def _entry(line: str) -> Entry:
    text, _, note = line.partition(" [")
    return Entry(text, note.removesuffix("]"))
