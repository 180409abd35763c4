"""Reads and writes `semantic_spec.yaml`. A broken entry loses only itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TypeVar

import yaml
from pydantic import ValidationError

from aerbench.blueprint import Blueprint, Field, Program, Rule, build_leniently
from aerbench.core.files import Files
from aerbench.core.yaml_text import YamlError, compose, line_of, text_of
from aerbench.suites.archaeology.spec_entries import Claim, FieldEntry, RuleEntry

SPEC = "semantic_spec.yaml"
_SECTIONS = ("fields", "rules", "functions")
Entry = TypeVar("Entry", bound=Claim)
Commands = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Spec:
    program: Program
    overlapping: int
    """How many fields were dropped for claiming bits that an earlier one owns."""
    problems: tuple[str, ...]


def read_spec(submission: Files, commands: Commands) -> Spec:
    """Never raises: what can't be read is left out and named in `problems`."""
    if SPEC not in submission:
        return Spec(build_leniently(Blueprint())[0], 0, (f"{SPEC} is missing",))
    reader = _Reader(commands)
    program, problems = build_leniently(reader.blueprint(submission[SPEC]))
    fields, overlaps = _with_one_owner(program.blueprint.fields)
    if overlaps:
        program, more = build_leniently(replace(program.blueprint, fields=fields))
        problems += overlaps + more
    return Spec(program, len(overlaps), tuple(f"{SPEC}: {text}" for text in reader.problems + problems))


def _with_one_owner(fields: Sequence[Field]) -> tuple[tuple[Field, ...], list[str]]:
    kept, problems, owned = [], [], 0
    for field in fields:
        if (mask := field.mask) & owned:
            problems.append(
                f"field {field.name} overlaps an earlier field, so it was dropped. A bit has one owner."
            )
        else:
            kept.append(field)
            owned |= mask
    return tuple(kept), problems


class _Reader:
    def __init__(self, commands: Commands) -> None:
        self.commands = commands
        self.problems: list[str] = []

    def blueprint(self, data: bytes) -> Blueprint:
        sections = self._sections(data)
        return Blueprint(
            fields=tuple(
                entry.value() for entry in self._entries(FieldEntry, "field", sections.get("fields"))
            ),
            rules=tuple(self._rules(sections.get("rules"))),
            functions=self._functions(sections.get("functions")),
            inputs=tuple({name: None for inputs in self.commands.values() for name in inputs}),
        )

    def _sections(self, data: bytes) -> dict[str, yaml.Node]:
        try:
            root = compose(data)
        except YamlError as error:
            self.problems.append(str(error))
            return {}
        if not isinstance(root, yaml.MappingNode):
            self.problems.append("it must be a mapping with the keys `fields` and `rules`")
            return {}
        return self._keys(root, _SECTIONS)

    def _keys(self, node: yaml.MappingNode, known: Sequence[str]) -> dict[str, yaml.Node]:
        found: dict[str, yaml.Node] = {}
        for key, value in node.value:
            name = key.value.strip().lower() if isinstance(key, yaml.ScalarNode) else "?"
            if name not in known:
                self._note(key, f"the unknown key {name[:40]!r} was ignored. Choose from {', '.join(known)}.")
            elif name in found:
                self._note(key, f"`{name}` is given twice, and the second was ignored")
            elif not isinstance(value, yaml.ScalarNode) or text_of(value) is not None:
                found[name] = value
        return found

    def _entries(self, kind: type[Entry], word: str, section: yaml.Node | None) -> Iterator[Entry]:
        if section is None:
            return
        if not isinstance(section, yaml.SequenceNode):
            self._note(section, f"`{word}s` must be a list, with a dash before each {word}")
            return
        for number, node in enumerate(section.value, 1):
            if not isinstance(node, yaml.MappingNode):
                self._note(node, f"a {word} must be a mapping, such as {{name: ...}}")
                continue
            values = {key: _plain(value) for key, value in self._keys(node, list(kind.model_fields)).items()}
            values.setdefault("name", f"{word}_{number}")
            try:
                yield kind.model_validate(values)
            except ValidationError as error:
                first = error.errors()[0]
                cause = "".join(f"`{key}`: " for key in first["loc"][:1]) + first["msg"].removeprefix(
                    "Value error, "
                )
                self._note(node, f"{word} {str(values['name'])[:40]} was dropped: {cause}")

    def _rules(self, section: yaml.Node | None) -> Iterator[Rule]:
        for entry in self._entries(RuleEntry, "rule", section):
            if entry.command in self.commands:
                yield entry.value()
            else:
                known = ", ".join(self.commands)
                self.problems.append(
                    f"rule {entry.name[:40]} was dropped: `{entry.command[:40]}` runs no rules. Choose from {known}."
                )

    def _functions(self, section: yaml.Node | None) -> str:
        if section is not None and not isinstance(section, yaml.ScalarNode):
            self._note(section, "`functions` must be a block of text, begun with `functions: |`")
            return ""
        return "" if section is None else str(section.value)

    def _note(self, node: yaml.Node, text: str) -> None:
        self.problems.append(f"line {line_of(node)}: {text}")


def _plain(node: yaml.Node) -> object:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    return text_of(node) if isinstance(node, yaml.ScalarNode) else {}


def write_spec(blueprint: Blueprint) -> bytes:
    """The fields and rules of a blueprint, with its functions as they are."""
    defaults = asdict(Field(""))
    fields = [
        {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in asdict(field).items()
            if value != defaults[key] or (key == "start" and field.offset is None)
        }
        for field in blueprint.fields
    ]
    entries = {"fields": fields, "rules": [asdict(rule) for rule in blueprint.rules]}
    text = yaml.dump(entries, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, width=1000)
    if blueprint.functions:
        text += yaml.dump(
            {"functions": blueprint.functions}, Dumper=yaml.CSafeDumper, default_style="|"
        ).replace('"functions"', "functions", 1)
    return text.encode()
