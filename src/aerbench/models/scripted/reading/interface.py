"""Which tool does what, learnt from the descriptions and schemas alone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from aerbench.core.environment import Tool
from aerbench.models.scripted.reading.results import Result, read_result
from aerbench.models.scripted.reading.sentences import patterns

READS = ("inbox", "jobs", "holdings", "channels", "people", "files")


@dataclass(frozen=True)
class Step:
    """A call, in the model's own words."""

    role: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """The same for every page of a list."""
        given = (f"{name}={value}" for name, value in sorted(self.arguments.items()) if name != "page")
        return " ".join([self.role, *given])


class Interface:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools: dict[str, Tool] = {}
        self._nouns: dict[str, str] = {}
        for tool in tools:
            for role, pattern in patterns("tools"):
                if found := pattern.match(tool.description):
                    self.tools[role] = tool
                    self._nouns |= found.groupdict()
        self._roles = {tool.name: role for role, tool in self.tools.items()}
        self._envelopes = {role: _envelope(tool) for role, tool in self.tools.items()}
        self._pairs = tuple((noun, word) for word, noun in self._nouns.items())

    def written(self, step: Step) -> tuple[str, Mapping[str, Any]]:
        tool = self.tools[step.role]
        arguments = self.in_their_words(step.arguments)
        return tool.name, {envelope: arguments} if (envelope := self._envelopes[step.role]) else arguments

    def in_their_words(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {self._nouns.get(word, word): value for word, value in fields.items()}

    def read(self, name: str, arguments: str, result: str) -> tuple[Step, Result] | None:
        """None for a call that it can make nothing of."""
        if (role := self._roles.get(name)) is None:
            return None
        step = _step(role, arguments, self._envelopes[role], self._pairs)
        return (step, read_result(result, self._pairs)) if step else None


@lru_cache(maxsize=4096)
def _step(role: str, arguments: str, envelope: str | None, nouns: tuple[tuple[str, str], ...]) -> Step | None:
    """Every reply reads the whole conversation again, so this and the results are cached."""
    words = dict(nouns)
    try:
        given = json.loads(arguments)[envelope] if envelope else json.loads(arguments)
        return Step(role, {words.get(noun, noun): value for noun, value in given.items() if noun[:1] != "_"})
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _envelope(tool: Tool) -> str | None:
    properties = tool.schema.get("properties", {})
    objects = (name for name, schema in properties.items() if schema.get("type") == "object")
    return next((name for name in objects if not name.startswith("_")), None)
