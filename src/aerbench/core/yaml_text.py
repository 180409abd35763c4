"""Reads YAML that anybody may have written, within limits, keeping each value's line and spelling."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

MAX_BYTES = 2**20
MAX_DEPTH = 20
MAX_EXPANDED = 4 * MAX_BYTES
"""Characters and values once aliases are followed, and tags are written out."""
_COST_OF_A_VALUE = 20
_MOST_DIRECTIVES = 100
"""The parser compares each `%TAG` with all before it."""
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
"""JSON writes an emoji as two of these, for which YAML would refuse the whole file."""
_FENCE = re.compile(rb"^(?:\xef\xbb\xbf)?(?:`{3,}|~{3,})[^\r\n`]*", re.MULTILINE)
_COMMENT = re.compile(rb"^\xef\xbb\xbf|#[^\r\n]*")
_NO_BREAK = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{FIGURE SPACE}"
_AS_SPACES = str.maketrans(_NO_BREAK, " " * len(_NO_BREAK))
_INDENT = re.compile(rf"(?<=\n)[ {_NO_BREAK}]+")


class YamlError(ValueError):
    """Its message names the line where it has one."""


def read_enough(path: Path) -> bytes:
    """All of it, or as much as shows `compose` that it is too large."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def compose(data: bytes) -> yaml.Node | None:
    """The document's tree, in which every scalar is still text: `no`, `010` and `1e3` are for the reader to judge."""
    if len(data) > MAX_BYTES:
        raise YamlError(f"it is larger than {MAX_BYTES:,} bytes")
    if data.replace(b"\0", b"").count(b"%TAG") > _MOST_DIRECTIVES:  # UTF-16 has a NUL beside each letter.
        raise YamlError(f"it has more than {_MOST_DIRECTIVES} %TAG directives")
    data = _unfenced(_SURROGATE_ESCAPE.sub(rb"\\ufffd", data))
    try:
        mended = _respaced(data)
        _Measure().of(mended)
        node: yaml.Node | None = yaml.compose(mended, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        raise YamlError(_cause(data, error)) from None
    except yaml.reader.ReaderError as error:
        raise YamlError(f"it is not UTF-8 text ({error.reason} at byte {error.position})") from None
    except UnicodeDecodeError:
        raise YamlError(
            "a word that begins with `!` has %-escapes that are not UTF-8. Put it in quotes"
        ) from None
    if isinstance(node, yaml.ScalarNode) and (fence := _FENCE.search(data)):
        raise YamlError(_stray_fence(data, fence))
    return node


def _unfenced(data: bytes) -> bytes:
    """Drops a Markdown fence that holds the whole document, and keeps the numbers of the lines."""
    parts = _FENCE.split(data)
    if len(parts) == 3 and not any(_COMMENT.sub(b"", outside).strip() for outside in parts[::2]):
        return b"".join(parts)
    return data


def _respaced(data: bytes) -> bytes:
    """Text copied from a page has no-break spaces, which YAML takes for letters. Only those in a value stay."""
    if not any(space.encode() in data for space in _NO_BREAK):
        return data
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data
    text = _INDENT.sub(lambda indent: indent[0].translate(_AS_SPACES), text)
    spaced = text.translate(_AS_SPACES)
    _Measure().of(spaced.encode())
    letters = list(spaced)
    for event in yaml.parse(spaced, yaml.CBaseLoader):
        if isinstance(event, yaml.ScalarEvent) and event.start_mark and event.end_mark:
            start, end = event.start_mark.index, event.end_mark.index
            if event.style in ("|", ">"):
                start += len(spaced[start:end].partition("\n")[0])
            letters[start:end] = text[start:end]
    return "".join(letters).encode()


def _stray_fence(data: bytes, fence: re.Match[bytes]) -> str:
    return (
        f"line {len(data[: fence.end()].splitlines())} is a Markdown fence that isn't closed or has text outside it. "
        "Keep only the YAML, without the fence"
    )


def _cause(data: bytes, error: yaml.MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if fence := _FENCE.search(data):
        return _stray_fence(data, fence)
    text = b"".join(data.splitlines()[line - 1 : line])
    cause = f"line {line} is not valid YAML: {error.problem}"
    if text.lstrip(b" ").startswith(b"\t"):
        return f"{cause}. Indent it with spaces, not tabs"
    if any(space.encode() in text for space in _NO_BREAK):
        return f"{cause}. A no-break space on it counts as a space, unless it is in quotes"
    return cause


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
            self.total += _COST_OF_A_VALUE + len(event.tag or "")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = self.opened.pop()
            self.anchored[anchor] = self.total - start
        elif isinstance(event, yaml.ScalarEvent):
            self.anchored[event.anchor] = _COST_OF_A_VALUE + len(event.tag or "") + len(event.value)
            self.total += self.anchored[event.anchor]
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in self.opened):
                raise YamlError(f"the value &{event.anchor} contains itself")
            self.total += self.anchored.get(event.anchor, 0)
