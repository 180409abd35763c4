"""Reads a submission's YAML or JSON file entry by entry, so that a broken one loses only itself."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from aerbench.core.files import Files
from aerbench.core.yaml_text import YamlError, compose, line_of, text_of

Entry = TypeVar("Entry", bound=BaseModel)
MAX_NUMBERS = 300_000
"""In one file, counting each that a range stands for."""
_NUMBER = r"#?(0x[0-9a-f]{1,12}|\d{1,12})(?:\.0+)?"
_SPAN = re.compile(rf"{_NUMBER}(?:-{_NUMBER})?", re.IGNORECASE)
_DASH = re.compile(r" ?(?:[-\N{EN DASH}\N{EM DASH}]|\.\.|\bto\b) ?")


class PartReader:
    def __init__(self, name: str) -> None:
        self.problems: list[str] = []
        self._name = name
        self._numbers_left = MAX_NUMBERS

    def note(self, text: str, node: yaml.Node | None = None) -> None:
        self.problems.append(f"{self._name}: {f'line {line_of(node)}: ' if node else ''}{text}")

    def sections(
        self, submission: Files, known: Sequence[str], *, may_be_empty: bool = False
    ) -> dict[str, yaml.Node]:
        if self._name not in submission:
            self.problems.append(f"{self._name} is missing")
            return {}
        try:
            root = compose(submission[self._name])
        except YamlError as error:
            self.note(str(error))
            return {}
        if root is None and may_be_empty:
            return {}
        if not isinstance(root, yaml.MappingNode):
            self.note(f"it must be a mapping with the keys `{known[0]}` and `{known[1]}`")
            return {}
        return self._keys(root, known)

    def entries(self, kind: type[Entry], word: str, section: yaml.Node | None) -> Iterator[Entry]:
        """The first key of `kind` names an entry, and may be left out."""
        if section is None:
            return
        if not isinstance(section, yaml.SequenceNode):
            self.note(f"this must be a list, with a dash before each {word}", section)
            return
        keys = [field.alias or key for key, field in kind.model_fields.items()]
        for number, node in enumerate(section.value, 1):
            if not isinstance(node, yaml.MappingNode):
                self.note(f"a {word} must be a mapping, such as {{{keys[0]}: ...}}", node)
                continue
            values = {key: plain(value) for key, value in self._keys(node, keys).items()}
            values.setdefault(keys[0], f"{word}_{number}")
            try:
                yield kind.model_validate(values)
            except ValidationError as error:
                first = error.errors()[0]
                place = "".join(f"`{key}`: " for key in first["loc"][:2] if isinstance(key, str))
                cause = first["msg"].removeprefix("Value error, ")
                self.note(f"{word} {str(values[keys[0]])[:40]} was dropped: {place}{cause}", node)

    def confidence(self, value: object, owner: str) -> float | None:
        if value is None:
            return None
        text = str(value).strip()
        try:
            share = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        except ValueError:
            share = -1
        if 0 <= share <= 1:
            return share
        self.note(f"{owner}: the confidence {text[:40]!r} was ignored. Give a number from 0 to 1.")
        return None

    def numbers(self, value: object, owner: str) -> tuple[int, ...]:
        """From a list or a line of numbers and ranges, such as `7, 12-15`. Each is given once."""
        found: set[int] = set()
        items = value if isinstance(value, list) else [value]
        lines = (_DASH.sub("-", " ".join(str(item).split())) for item in items if item is not None)
        for word in (word for line in lines for word in re.findall(r"[^ ,;]+", line)):
            if not (span := _span(word)):
                self.note(f"{owner}: {word[:40]!r} was ignored. Give a number, or a range such as 12-15.")
            elif len(span) > self._numbers_left:
                self.note(
                    f"{owner}: the rest of its numbers take the file past {MAX_NUMBERS:,}, and were ignored"
                )
                break
            else:
                self._numbers_left -= len(span)
                found.update(span)
        return tuple(sorted(found))

    def _keys(self, node: yaml.MappingNode, known: Sequence[str]) -> dict[str, yaml.Node]:
        found: dict[str, yaml.Node] = {}
        for key, value in node.value:
            name = _key(key)
            if name not in known:
                self.note(f"the unknown key {name[:40]!r} was ignored. Choose from {', '.join(known)}.", key)
            elif name in found:
                self.note(f"`{name}` is given twice, and the second was ignored", key)
            elif not isinstance(value, yaml.ScalarNode) or text_of(value) is not None:
                found[name] = value
        return found


def plain(node: yaml.Node | None) -> object:
    """As lists, mappings and text."""
    if isinstance(node, yaml.SequenceNode):
        return [plain(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        return {_key(key): found for key, value in node.value if (found := plain(value)) is not None}
    return text_of(node) if isinstance(node, yaml.ScalarNode) else None


def _key(node: yaml.Node) -> str:
    return node.value.strip().lower() if isinstance(node, yaml.ScalarNode) else "?"


def _span(word: str) -> range:
    if not (found := _SPAN.fullmatch(word)):
        return range(0)
    first, last = (int(end, 16 if "x" in end.lower() else 10) for end in (found[1], found[2] or found[1]))
    return range(first, last + 1)
