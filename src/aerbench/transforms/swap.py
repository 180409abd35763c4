"""Exchanges whole words or phrases, in everything that passes in either direction.

An exchange is its own inverse. So what an agent writes reads back as it wrote it, and an old name reaches the task
as one that the task doesn't have.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from aerbench.core.environment import Arguments, Environment, Observation, Tool
from aerbench.core.keys import Stream
from aerbench.transforms.layer import Layer
from aerbench.transforms.results import Json, rewritten

_TOKEN = re.compile(r"\w+|\S")
_WITHIN_A_WORD = re.compile(r"(?<=\w)\w")


def drawn_pairs(choices: Mapping[str, Sequence[str]], stream: Stream) -> list[tuple[str, str]]:
    return [(old, stream.choice(others)) for old, others in sorted(choices.items()) if others]


class Swap(Layer):
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        """A pair that shares a side with an earlier one is left out, since it couldn't be undone."""
        self._other: dict[str, str] = {}
        for old, new in pairs:
            if old not in self._other and new not in self._other:
                self._other |= {old: new, new: old}
        self._folded = {phrase.casefold(): other for phrase, other in self._other.items()}
        # One pattern of all the names would take time in their number at every letter.
        lengths: dict[str, set[int]] = defaultdict(set)
        for phrase in self._other:
            if first := _TOKEN.match(phrase):
                lengths[first[0]].add(len(phrase))
        self._lengths = {first: sorted(some, reverse=True) for first, some in lengths.items()}

    def brief(self, text: str) -> str:
        parts, done = [], 0
        for token in _TOKEN.finditer(text):
            if token[0] in self._lengths and token.start() >= done and (phrase := self._phrase_at(token)):
                parts += [text[done : token.start()], self._other[phrase]]
                done = token.start() + len(phrase)
        return "".join(parts) + text[done:]

    def expressed(self, tool: str, arguments: Arguments) -> tuple[str, Arguments]:
        return self._other.get(tool, tool), self._value(arguments)

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return [
            replace(
                tool,
                name=self._other.get(tool.name, tool.name),
                description=self.brief(tool.description),
                schema=self._value(tool.schema),
            )
            for tool in tools
        ]

    def call(self, inner: Environment, name: str, arguments: Arguments) -> Observation:
        seen = inner.call(*self.expressed(name, arguments))
        stdout, stderr = (rewritten(output, self._value, self.brief) for output in (seen.stdout, seen.stderr))
        return replace(seen, stdout=stdout, stderr=stderr)

    def _phrase_at(self, token: re.Match[str]) -> str | None:
        text, start = token.string, token.start()
        for length in self._lengths[token[0]]:
            phrase = text[start : start + length]
            if phrase in self._other and not _WITHIN_A_WORD.match(text, start + length):
                return phrase
        return None

    def _text(self, text: str) -> str:
        """A name that stands alone is exchanged in any case, since an answer may be judged in any."""
        bare = text.strip()
        if bare in self._other or not (other := self._folded.get(bare.casefold())):
            return self.brief(text)
        return text.replace(bare, other.upper() if other.islower() else other.lower())

    def _value(self, value: Json) -> Json:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, Mapping):
            return {self.brief(name): self._value(inner) for name, inner in value.items()}
        return [self._value(inner) for inner in value] if isinstance(value, list | tuple) else value
