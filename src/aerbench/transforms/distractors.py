"""Tools and fields that have nothing to do with the work."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aerbench.core.environment import Arguments, Environment, Observation, Tool
from aerbench.core.keys import Key
from aerbench.core.ledger import to_json
from aerbench.core.transform import Surface, Transform
from aerbench.transforms.layer import Layer
from aerbench.transforms.results import Json, is_table, reshaped

_TOOLS: Mapping[str, tuple[str, Json]] = {
    "list_meeting_rooms": (
        "Shows the meeting rooms and their seats.",
        {"rooms": [{"room": "2A", "seats": 8}]},
    ),
    "get_canteen_menu": ("Shows today's lunch.", {"menu": [{"dish": "lentil soup", "price": 4}]}),
    "get_printer_status": ("Shows the state of the office printer.", {"toner_percent": 62, "queued": 0}),
    "list_holidays": ("Shows the days on which the office is closed.", {"closed": ["01-01", "05-01"]}),
    "get_parking": ("Shows how many parking spaces are free.", {"free": 14, "total": 60}),
    "list_courses": (
        "Shows the training courses on offer.",
        {"courses": [{"title": "first aid", "hours": 6}]},
    ),
    "get_weather": ("Shows the weather at the office.", {"celsius": 17, "sky": "overcast"}),
    "get_display_settings": ("Shows your display settings.", {"theme": "light", "language": "en"}),
}
_FIELDS: Mapping[str, Sequence[Json]] = {
    "label_colour": ("teal", "plum", "ochre", "slate"),
    "cache_shard": (3, 7, 12, 21),
    "entered_through": ("web", "desktop", "import", "mobile"),
    "schema_revision": (4, 5, 6),
    "display_icon": ("circle", "square", "diamond"),
}
_TOOLS_ADDED = 5
_FIELDS_ADDED = 2
_NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}


def distractors(surface: Surface, key: Key) -> Transform:
    stream = key.stream()
    return _Distractors(key, stream.sample(_TOOLS, _TOOLS_ADDED), stream.sample(_FIELDS, _FIELDS_ADDED))


@dataclass(frozen=True)
class _Distractors(Layer):
    key: Key
    decoys: Sequence[str]
    fields: Sequence[str]

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        mixed, stream, taken = list(tools), self.key.stream("places"), {tool.name for tool in tools}
        for name in (name for name in self.decoys if name not in taken):
            mixed.insert(stream.between(0, len(mixed)), Tool(name, _TOOLS[name][0], _NO_ARGUMENTS, "reads"))
        return mixed

    def call(self, inner: Environment, name: str, arguments: Arguments) -> Observation:
        if any(tool.name == name for tool in inner.tools):
            return reshaped(inner.call(name, arguments), self._padded)
        if arguments:
            return Observation.refusal(f"{name} takes no arguments.")
        return Observation(to_json(_TOOLS[name][1]) + b"\n")

    def _padded(self, value: Json) -> Json:
        if isinstance(value, dict):
            return {name: self._padded(inner) for name, inner in value.items()}
        return [self._extras(row) | row for row in value] if is_table(value) else value

    def _extras(self, row: Mapping[str, Json]) -> dict[str, Json]:
        """Drawn from the row's first field, which mostly names it, so that they seem to belong to the thing."""
        digest = hashlib.sha256(self.key.material + to_json(next(iter(row.values()), None))).digest()
        drawn = zip(self.fields, digest, strict=False)
        return {name: _FIELDS[name][byte % len(_FIELDS[name])] for name, byte in drawn}
