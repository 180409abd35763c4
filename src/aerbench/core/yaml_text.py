"""Reads YAML that anybody may have written, within limits, keeping each value's line and spelling."""

import re
from dataclasses import dataclass, field

import yaml

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_EXPANDED = 4 * MAX_BYTES
"""Characters and values once aliases are followed."""
_COST_OF_A_VALUE = 20
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
"""JSON writes an emoji as two of these, for which YAML would refuse the whole file."""


class YamlError(ValueError):
    """Its message names the line where it has one."""


def compose(data: bytes) -> yaml.Node | None:
    """The document's tree, in which every scalar is still text: `no`, `010` and `1e3` are for the reader to judge."""
    if len(data) > MAX_BYTES:
        raise YamlError(f"it is larger than {MAX_BYTES:,} bytes")
    data = _SURROGATE_ESCAPE.sub(rb"\\ufffd", data)
    try:
        _Measure().of(data)
        node: yaml.Node | None = yaml.compose(data, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlError(f"line {line} is not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        raise YamlError(f"it is not UTF-8 text ({error.reason} at byte {error.position})") from None
    return node


def text_of(node: yaml.ScalarNode) -> str | None:
    """None for a null. YAML takes a leading `!word` for a tag, and dropping it would change the meaning."""
    if node.tag.startswith("!"):
        return f"{node.tag} {node.value}".strip()
    return None if not node.style and node.value in ("", "~", "null", "Null", "NULL") else str(node.value)


def line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


@dataclass
class _Measure:
    """Walks the parser's events, since building the tree recurses, and an alias can stand for a great deal."""

    total: int = 0
    opened: list[tuple[str | None, int]] = field(default_factory=list)
    anchored: dict[str | None, int] = field(default_factory=dict)

    def of(self, data: bytes) -> None:
        for event in yaml.parse(data, yaml.CBaseLoader):
            self._add(event)
            if len(self.opened) > MAX_DEPTH:
                raise YamlError(f"it is nested more than {MAX_DEPTH} deep")
            if self.total > MAX_EXPANDED:
                raise YamlError("it holds too many values, counting those that its aliases repeat")

    def _add(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.CollectionStartEvent):
            self.opened.append((event.anchor, self.total))
            self.total += _COST_OF_A_VALUE
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = self.opened.pop()
            self.anchored[anchor] = self.total - start
        elif isinstance(event, yaml.ScalarEvent):
            self.anchored[event.anchor] = _COST_OF_A_VALUE + len(event.value)
            self.total += self.anchored[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in self.opened):
                raise YamlError(f"the value &{event.anchor} contains itself")
            self.total += self.anchored.get(event.anchor, 0)
