"""A YAML file that a person fills in. Keys may be in any case, and each error names its line."""

from collections.abc import Iterator
from contextlib import contextmanager

import yaml
from pydantic import ValidationError

from aerbench.core.errors import InputError
from aerbench.core.yaml_text import YamlError, compose, line_of, text_of

Place = tuple[str | int, ...]
_CAUSES = {"missing": "it is missing. Add it", "model_type": "it must be a mapping of keys to values"}


class Form:
    def __init__(self, data: bytes, name: str, page: str = "") -> None:
        """`page` is where its keys are described."""
        self._name = name
        self._causes = _CAUSES | {
            "extra_forbidden": "there is no such key" + f". {page} lists them" * bool(page)
        }
        self._lines: dict[Place, int] = {(): 1}
        try:
            root = compose(data)
        except YamlError as error:
            raise InputError(f"{name}: {error}.") from None
        self.values = root and self._plain(root, ())
        """Lists, mappings and text, for a pydantic model to judge."""

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Puts the errors of a block down to this place in the file."""
        try:
            yield
        except ValidationError as error:
            first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
            key = ".".join(part for part in first["loc"] if isinstance(part, str))
            cause = self._causes.get(first["type"], first["msg"][0].lower() + first["msg"][1:])
            raise self._error((*place, *first["loc"]), f"`{key}`: " * bool(key) + f"{cause}.") from None
        except InputError as error:
            raise self._error(place, str(error)) from None

    def _plain(self, node: yaml.Node, place: Place) -> object:
        self._lines.setdefault(place, line_of(node))
        if isinstance(node, yaml.ScalarNode):
            return text_of(node)
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*place, number)) for number, item in enumerate(node.value)]
        values = {}
        for key, value in node.value:
            name = str(key.value).strip().lower().replace("-", "_").replace(" ", "_")[:80]
            if (*place, name) in self._lines:
                raise InputError(f"{self._name}, line {line_of(key)}: `{name}` is given twice. Keep one.")
            self._lines[(*place, name)] = line_of(key)
            values[name] = self._plain(value, (*place, name))
        return {name: value for name, value in values.items() if value is not None}

    def _error(self, place: Place, message: str) -> InputError:
        while place not in self._lines:
            place = place[:-1]
        return InputError(f"{self._name}, line {self._lines[place]}: {message}")
