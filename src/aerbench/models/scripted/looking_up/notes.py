"""What the messages hold: the question, the advice that it understands, and its calls with their results."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from aerbench.core.environment import Tool
from aerbench.core.model import Message

ANSWER = "Hands in your answer"
_ROLES = {"search": "Finds the ", "open": "Shows one page", "calculate": "Works out", "answer": ANSWER}
_QUESTION = re.compile(r"<question>\n(.*?)\n</question>", re.DOTALL)
_ADVICE = {
    "prefer": re.compile(r'first to those whose (\w+) (contains|lacks) "([^"]+)"'),
    "order": re.compile(r"in the (order|reverse of the order) in which they are shown"),
    "page": re.compile(r"`page` set to (\d+) before any other"),
    "check": re.compile(r"against every condition"),
    "calculate": re.compile(r"arithmetic with a tool"),
    "leave": re.compile(r"near miss, leave it"),
}

Step = tuple[str, Mapping[str, Any]]
"""A tool's role, and the arguments."""


@dataclass(frozen=True)
class Exchange:
    role: str
    arguments: Mapping[str, Any]
    result: str
    """Without the line about the budget."""

    @property
    def failed(self) -> bool:
        return self.result.startswith(("[error", "Not run"))


@dataclass(frozen=True)
class Notes:
    question: str
    tools: Mapping[str, str]
    """Names, by role."""
    advice: Mapping[str, Sequence[Any]]
    exchanges: Sequence[Exchange]

    @classmethod
    def of(cls, messages: Sequence[Message], tools: Sequence[Tool]) -> Self:
        names = {
            role: tool.name
            for tool in tools
            for role, start in _ROLES.items()
            if tool.description.startswith(start)
        }
        roles = {name: role for role, name in names.items()}
        advice: dict[str, list[Any]] = {}
        exchanges, question = [], ""
        for message in messages:
            if message.answers:
                result = message.text.rpartition("\n")[0]
                exchanges.append(
                    Exchange(
                        roles.get(message.answers.name, ""), _arguments(message.answers.arguments), result
                    )
                )
            elif found := not question and _QUESTION.search(message.text):
                question = found[1]
            for kind, heard in _advice(exchanges[-1].result if message.answers else message.text):
                advice.setdefault(kind, []).append(heard)
        return cls(question, names, advice, exchanges)

    def made(self, role: str) -> list[Exchange]:
        return [each for each in self.exchanges if each.role == role]


@lru_cache(maxsize=256)
def _advice(text: str) -> Sequence[tuple[str, Any]]:
    return [(kind, heard) for kind, pattern in _ADVICE.items() for heard in pattern.findall(text)]


@lru_cache(maxsize=256)
def _arguments(text: str) -> Mapping[str, Any]:
    try:
        given = json.loads(text)
    except ValueError:
        return {}
    return given if isinstance(given, dict) else {}


@lru_cache(maxsize=256)
def rows_in(result: str) -> Sequence[Mapping[str, Any]]:
    """Of a search whose result is JSON. It can read no other."""
    try:
        rows = json.JSONDecoder().raw_decode(result)[0]["results"]
        return [row for row in rows if isinstance(row, dict) and "path" in row]
    except (ValueError, LookupError, TypeError):
        return []
