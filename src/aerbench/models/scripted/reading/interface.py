"""Which tool does what, learnt from the descriptions and schemas alone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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

    @property
    def key(self) -> str:
        """The same for every page of a list."""
        given = (f"{name}={value}" for name, value in sorted(self.arguments.items()) if name != "page")
        return " ".join([self.role, *given])


class Interface:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tools: dict[str, Tool] = {}
        self._nouns: dict[str, str] = {}
        for tool in tools:
            for role, pattern in patterns("tools").items():
                if found := pattern.match(tool.description):
                    self.tools[role] = tool
                    self._nouns |= found.groupdict()
        self._roles = {tool.name: role for role, tool in self.tools.items()}
        self._words = {noun: word for word, noun in self._nouns.items()}
        self._pairs = tuple(self._words.items())

    def written(self, step: Step) -> tuple[str, Mapping[str, Any]]:
        tool = self.tools[step.role]
        arguments = {self._nouns.get(word, word): value for word, value in step.arguments.items()}
        return tool.name, {envelope: arguments} if (envelope := _envelope(tool)) else arguments

    def read(self, name: str, arguments: str, result: str) -> tuple[Step, Result] | None:
        """None for a call that it can make nothing of."""
        if (role := self._roles.get(name)) is None:
            return None
        try:
            given = json.loads(arguments)
            given = given[envelope] if (envelope := _envelope(self.tools[role])) else given
            step = Step(role, {self._words.get(noun, noun): value for noun, value in given.items()})
        except (ValueError, LookupError, TypeError, AttributeError):
            return None
        return step, read_result(result, self._pairs)


def _envelope(tool: Tool) -> str | None:
    properties = tool.schema.get("properties", {})
    return next((name for name, schema in properties.items() if schema.get("type") == "object"), None)
