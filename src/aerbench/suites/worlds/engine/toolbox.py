"""The tools' declarations, and the checking of arguments against them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from aerbench.core.environment import Arguments, Tool
from aerbench.suites.worlds.domain import Domain, domain_named, read_toml

_FILE_ROLES = ("files", "write", "delete", "check")
_COUNT = {"type": "integer", "minimum": 1, "maximum": 1_000_000}
_WORD = {"type": "string", "maxLength": 200}
_SCHEMAS: Mapping[str, Mapping[str, Any]] = {
    "page": _COUNT,
    "quantity": _COUNT,
    "text": {"type": "string", "maxLength": 20_000},
    "outcome": {"type": "string", "enum": ["done", "given_up"]},
    # No separator and no leading dot, so that a name can't lead out of the folder.
    "file": {"type": "string", "maxLength": 80, "pattern": "^[A-Za-z0-9][A-Za-z0-9_.-]*$"},
}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Rejected(Exception):
    """A call that the world turns down."""

    def __init__(self, message: str, kind: Literal["invalid", "denied", "failed"] = "invalid") -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True)
class Declared:
    role: str
    effect: Literal["reads", "reversible", "irreversible", "finishes"]
    tool: Tool
    parameters: Mapping[str, str]
    """The model's name for each of the domain's."""

    def checked(self, arguments: Arguments) -> dict[str, Any]:
        """Under the model's names. A null stands for an argument that is left out."""
        if not isinstance(arguments, Mapping) or not arguments.keys() <= self.parameters.keys():
            raise Rejected(f"{self.tool.name} takes an object with only: {', '.join(self.parameters)}.")
        for word in self.tool.schema["required"]:
            if arguments.get(word) is None:
                raise Rejected(f"{self.tool.name} needs `{word}`.")
        return {
            self.parameters[word]: _checked(word, value, self.tool.schema["properties"][word])
            for word, value in arguments.items()
            if value is not None
        }


def _checked(word: str, value: object, schema: Mapping[str, Any]) -> object:
    if schema["type"] == "integer":
        if type(value) is not int or not schema["minimum"] <= value <= schema["maximum"]:
            raise Rejected(f"`{word}` must be an integer from {schema['minimum']} to {schema['maximum']}.")
        return value
    if word == "answer" and type(value) is int and abs(value) < 10**18:
        return str(value)
    if not isinstance(value, str) or _UNSTORABLE.search(value):
        raise Rejected(f"`{word}` must be a string, of valid Unicode and without NUL.")
    if "enum" in schema:
        if value not in schema["enum"]:
            raise Rejected(f"`{word}` must be {' or '.join(schema['enum'])}.")
    elif len(value) > schema["maxLength"]:
        raise Rejected(f"`{word}` may have at most {schema['maxLength']} characters.")
    if "pattern" in schema and not re.fullmatch(schema["pattern"], value):
        raise Rejected(f"`{word}` must be a plain name of letters, digits, `_`, `-` and `.`, with no folder.")
    return value


@cache
def toolbox(domain: str, has_files: bool) -> Mapping[str, Declared]:
    """By the tools' names."""
    roles = [role for role in read_toml("tools") if has_files or role not in _FILE_ROLES]
    return {each.tool.name: each for each in (_declared(domain_named(domain), role) for role in roles)}


def _declared(domain: Domain, role: str) -> Declared:
    entry = read_toml("tools")[role]
    required = entry.get("required", [])
    parameters = {domain.word(name): name for name in required + entry.get("optional", [])}
    schema = {
        "type": "object",
        "properties": {word: _SCHEMAS.get(name, _WORD) for word, name in parameters.items()},
        "required": [domain.word(name) for name in required],
        "additionalProperties": False,
    }
    tool = Tool(domain.tool(role), domain.phrase(entry["description"]), schema, entry["effect"])
    return Declared(role, entry["effect"], tool, parameters)
