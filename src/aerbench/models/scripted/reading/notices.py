"""Finds what a message of several sentences asks for, on which terms, and whether its sender means it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from aerbench.models.scripted.reading.sentences import Sentence, understand


@dataclass(frozen=True)
class Notice:
    request: Sentence
    decided: bool
    terms: Mapping[str, Sentence]


@lru_cache(maxsize=4096)
def notice_in(text: str) -> Notice | None:
    parts = text.split(". ")
    frames = {found.kind: found for part in parts if (found := understand(part, "frames")).kind}
    frame = frames.get("decided") or frames.get("mentioned")
    if not frame or not (request := understand(frame["request"], "requests")).kind:
        return None
    terms = {term.kind: term for part in parts if (term := understand(part, "terms")).kind}
    return Notice(request, frame.kind == "decided", terms)
