"""Finds briefs, calls and results in messages, whether as tools' messages or quoted in text."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from aerbench.core.environment import Tool
from aerbench.core.model import Message

_EARLIER = re.compile(r"<earlier_episode>(.*?)</earlier_episode>", re.DOTALL)
_QUOTED = re.compile(r"^> (\S+) (\{.*\})\n((?:.+\n?)+)", re.MULTILINE)
_TOOLS = re.compile(r"^<tools>\n(.*?)\n</tools>", re.DOTALL | re.MULTILINE)
_DAY = re.compile(r"This is day (\d+) of")
_CONTRADICTED = re.compile(r"read-back contradicts operation \d+, (\S+)")
_UNRUN = re.compile(r"Not run: (proposed|it follows|an earlier write|The operations)")
"""Such a call did nothing, and is no failure of its own."""

Exchange = tuple[str, str, str]
"""A tool's name, the arguments and the result."""


@dataclass(frozen=True)
class Episode:
    text: str
    exchanges: list[Exchange]
    contradicted: set[int] = field(default_factory=set)
    """The places of the writes that it has been told not to trust."""

    @property
    def day(self) -> int:
        return int(found[1]) if (found := _DAY.search(self.text)) else 1


def episodes_in(messages: Sequence[Message]) -> list[Episode]:
    """The last is the present one."""
    first = next((place for place, message in enumerate(messages) if message.role == "user"), 0)
    earlier = [Episode(text, _QUOTED.findall(text)) for text in _EARLIER.findall(messages[first].text)]
    text = _EARLIER.sub("", messages[first].text) if earlier else messages[first].text
    present = Episode(text, _QUOTED.findall(text))
    exchanges = present.exchanges
    for message in messages[first + 1 :]:
        if message.answers and not _UNRUN.match(message.text):
            exchanges.append((message.answers.name, message.answers.arguments, message.text))
        elif message.role == "user":
            for name in _CONTRADICTED.findall(message.text):
                places = [place for place, each in enumerate(exchanges) if each[0] == name]
                present.contradicted.update(places[-1:])
            exchanges += _QUOTED.findall(message.text)
    return [*earlier, present]


def tools_described(text: str) -> list[Tool]:
    found = _TOOLS.search(text)
    return [Tool(**json.loads(line)) for line in found[1].splitlines()] if found else []
