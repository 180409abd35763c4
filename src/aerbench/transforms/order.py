"""Another order of tools, arguments, fields and rows."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from aerbench.core.environment import Arguments, Environment, Observation, Tool
from aerbench.core.keys import Key
from aerbench.core.transform import Surface, Transform
from aerbench.transforms.layer import Layer
from aerbench.transforms.results import Json, is_table, reshaped

_POSITION = "position"
"""An order may mean something, such as "newest first", so each row that is moved says where it stood."""
_NOTE = f"\nThe rows of a result may come shuffled. Each row's `{_POSITION}` then gives its proper place.\n"


def order(surface: Surface, key: Key) -> Transform:
    return _Order(key)


@dataclass(frozen=True)
class _Order(Layer):
    key: Key

    def brief(self, text: str) -> str:
        return text + _NOTE

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return [replace(tool, schema=self._schema(tool.schema)) for tool in self.key.stream().shuffled(tools)]

    def call(self, inner: Environment, name: str, arguments: Arguments) -> Observation:
        return reshaped(inner.call(name, arguments), self._result)

    def _schema(self, schema: Json) -> Json:
        properties = schema.get("properties")
        if not properties:
            return schema
        return {**schema, "properties": {name: properties[name] for name in self._shuffled(properties)}}

    def _result(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {name: self._result(value[name]) for name in self._shuffled(value)}
        if is_table(value) and len(value) > 1 and not any(_POSITION in row for row in value):
            rows = {
                f"{place} of {len(value)}": {**row, _POSITION: place} for place, row in enumerate(value, 1)
            }
            value = [rows[label] for label in self._shuffled(rows)]
        return [self._result(inner) for inner in value] if isinstance(value, list) else value

    def _shuffled(self, labels: Iterable[str]) -> list[str]:
        """The same labels always fall in the same order."""
        return sorted(labels, key=lambda label: hashlib.sha256(self.key.material + label.encode()).digest())
