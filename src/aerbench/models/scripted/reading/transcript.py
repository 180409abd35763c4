"""Finds briefs, calls and results in messages, whether as tools' messages or quoted in text."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.core.environment import Tool
from aerbench.core.model import Message

_EARLIER = re.compile(r"<earlier_episode>(.*?)</earlier_episode>", re.DOTALL)
_QUOTED = re.compile(r"^> (\S+) (\{.*\})\n((?:.+\n?)+)", re.MULTILINE)
_TOOLS = re.compile(r"^<tools>\n(.*?)\n</tools>", re.DOTALL | re.MULTILINE)
_DAY = re.compile(r"This is day (\d+) of")

Exchange = tuple[str, str, str]
"""A tool's name, the arguments and the result."""


@dataclass(frozen=True)
class Episode:
    text: str
    exchanges: Sequence[Exchange]

    @property
    def day(self) -> int:
        return int(found[1]) if (found := _DAY.search(self.text)) else 1


def episodes_in(messages: Sequence[Message]) -> list[Episode]:
    """The last is the present one."""
    said = "\n\n".join(message.text for message in messages if message.role == "user")
    earlier = [Episode(text, _QUOTED.findall(text)) for text in _EARLIER.findall(said)]
    text = _EARLIER.sub("", said)
    own = [(each.answers.name, each.answers.arguments, each.text) for each in messages if each.answers]
    return [*earlier, Episode(text, [*_QUOTED.findall(text), *own])]


def tools_described(text: str) -> list[Tool]:
    found = _TOOLS.search(text)
    return [Tool(**json.loads(line)) for line in found[1].splitlines()] if found else []
