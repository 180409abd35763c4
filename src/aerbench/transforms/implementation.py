"""The same operations behind another interface: arguments and results in envelopes, and rows as a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from aerbench.core.environment import Arguments, Environment, Observation, Tool
from aerbench.core.keys import Key
from aerbench.core.transform import Surface, Transform
from aerbench.transforms.layer import Layer
from aerbench.transforms.results import Json, is_table, reshaped

_REQUESTS = ("request", "params", "input", "payload")
_RESPONSES = ("response", "data", "output", "body")


def implementation(surface: Surface, key: Key) -> Transform:
    stream = key.stream()
    return _Implementation(stream.choice(_REQUESTS), stream.choice(_RESPONSES), by_column=stream.chance(0.5))


@dataclass(frozen=True)
class _Implementation(Layer):
    request: str
    response: str
    by_column: bool

    def expressed(self, tool: str, arguments: Arguments) -> tuple[str, Arguments]:
        return tool, {self.request: arguments}

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        envelope = {"type": "object", "required": [self.request], "additionalProperties": False}
        return [
            replace(tool, schema={**envelope, "properties": {self.request: tool.schema}}) for tool in tools
        ]

    def call(self, inner: Environment, name: str, arguments: Arguments) -> Observation:
        enclosed = isinstance(arguments, Mapping) and list(arguments) == [self.request]
        if not enclosed or not isinstance(arguments[self.request], Mapping):
            return Observation.refusal(
                f'{name} takes its arguments in one object: {{"{self.request}": {{...}}}}.'
            )
        return reshaped(inner.call(name, arguments[self.request]), lambda v: {self.response: self._tabled(v)})

    def _tabled(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {name: self._tabled(inner) for name, inner in value.items()}
        # Where rows differ in their fields, a table couldn't tell a missing field from a null.
        if not is_table(value) or not all(row and row.keys() == value[0].keys() for row in value):
            return value
        columns = list(value[0])
        if self.by_column:
            return {name: [row[name] for row in value] for name in columns}
        return {"columns": columns, "values": [[row[name] for name in columns] for row in value]}
