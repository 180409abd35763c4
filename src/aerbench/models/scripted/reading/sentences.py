"""Recognises the sentences of briefs and messages, and the descriptions of tools."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

_SLOT = re.compile(r"\{([a-z]+)\}")
_NUMBERS = ("quantity", "day", "first", "price")
_PHRASES = {
    "request": r"(?P<request>.+?)",
    "jobs": r"(?P<jobs>every .+?)",
    "message": r"message (?P<number>\d{1,9})(?: of day (?P<day>\d{1,9}))?",
}


@dataclass(frozen=True)
class Sentence:
    kind: str
    slots: Mapping[str, str]
    text: str

    def __getitem__(self, slot: str) -> str:
        return self.slots[slot]

    def number(self, slot: str) -> int:
        return int(self.slots[slot])


@lru_cache(maxsize=4096)
def understand(text: str, table: str = "sentences") -> Sentence:
    """Its kind is empty where it asks for nothing that the model knows."""
    plain = text.replace("`", "").strip().removesuffix(".")
    for kind, pattern in patterns(table):
        if found := pattern.fullmatch(plain):
            return Sentence(kind, found.groupdict(), text)
    return Sentence("", {}, text)


def listed_in(text: str) -> list[Sentence]:
    return [understand(line[2:]) for line in text.splitlines() if line.startswith("- ")]


@cache
def patterns(table: str) -> Sequence[tuple[str, re.Pattern[str]]]:
    written = tomllib.loads(files(__package__).joinpath("patterns.toml").read_text("utf-8"))[table]
    return [
        (kind, re.compile(_SLOT.sub(_slot, text.replace("*", ".*?"))))
        for kind, texts in written.items()
        for text in ([texts] if isinstance(texts, str) else texts)
    ]


def _slot(slot: re.Match[str]) -> str:
    word = r"\d{1,9}" if slot[1] in _NUMBERS else r"[^\s,:]+?"
    return _PHRASES.get(slot[1], f"(?P<{slot[1]}>{word})")
