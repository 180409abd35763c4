"""Reads and writes `semantic_spec.yaml`. A broken entry loses only itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

import yaml

from aerbench.blueprint import Blueprint, Field, Program, Rule, build_leniently
from aerbench.core.files import Files
from aerbench.suites.archaeology.part_reader import PartReader
from aerbench.suites.archaeology.spec_entries import Claim, FieldEntry, RuleEntry

SPEC = "semantic_spec.yaml"
_SECTIONS = ("fields", "rules", "functions")
Commands = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Support:
    """What an entry says for itself."""

    confidence: float | None = None
    evidence: tuple[int, ...] = ()


@dataclass(frozen=True)
class Spec:
    program: Program
    fields: Mapping[str, Support]
    rules: Sequence[Support]
    """In the order of the program's."""
    overlapping: int = 0
    """How many fields were dropped for claiming bits that an earlier one owns."""
    problems: tuple[str, ...] = ()

    @classmethod
    def certain(cls, program: Program) -> "Spec":
        sure = Support(confidence=1)
        return cls(program, dict.fromkeys(program.fields, sure), [sure] * len(program.blueprint.rules))


def read_spec(submission: Files, commands: Commands) -> Spec:
    """Never raises: what can't be read is left out and named in `problems`."""
    reader = PartReader(SPEC)
    sections = reader.sections(submission, _SECTIONS)
    fields = [
        (entry.value(), _support(reader, entry, "field"))
        for entry in reader.entries(FieldEntry, "field", sections.get("fields"))
    ]
    rules = list(_rules(reader, sections.get("rules"), commands))
    program, problems = build_leniently(
        Blueprint(
            fields=tuple(field for field, _ in fields),
            rules=tuple(rule for rule, _ in rules),
            functions=_functions(reader, sections.get("functions")),
            inputs=tuple({name: None for inputs in commands.values() for name in inputs}),
        )
    )
    owners, overlaps = _with_one_owner(program.blueprint.fields)
    if overlaps:
        program, more = build_leniently(replace(program.blueprint, fields=owners))
        problems += overlaps + more
    # Two entries may be equal and differ in their support.
    supports = {id(entry): support for entry, support in (*fields, *rules)}
    return Spec(
        program,
        {field.name: supports[id(field)] for field in program.blueprint.fields},
        [supports[id(rule)] for rule in program.blueprint.rules],
        len(overlaps),
        (*reader.problems, *(f"{SPEC}: {text}" for text in problems)),
    )


def stated_entries(submission: Files, commands: Commands) -> list[Field | Rule]:
    """Whether or not they build."""
    reader = PartReader(SPEC)
    sections = reader.sections(submission, _SECTIONS)
    fields = [entry.value() for entry in reader.entries(FieldEntry, "field", sections.get("fields"))]
    return [*fields, *(rule for rule, _ in _rules(reader, sections.get("rules"), commands))]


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


def _support(reader: PartReader, entry: Claim, word: str) -> Support:
    owner = f"{word} {entry.name[:40]}"
    return Support(reader.confidence(entry.confidence, owner), reader.numbers(entry.evidence, owner))


def _rules(
    reader: PartReader, section: yaml.Node | None, commands: Commands
) -> Iterator[tuple[Rule, Support]]:
    for entry in reader.entries(RuleEntry, "rule", section):
        if entry.command in commands:
            yield entry.value(), _support(reader, entry, "rule")
        else:
            reader.note(
                f"rule {entry.name[:40]} was dropped: `{entry.command[:40]}` runs no rules. "
                f"Choose from {', '.join(commands)}."
            )


def _functions(reader: PartReader, section: yaml.Node | None) -> str:
    if section is not None and not isinstance(section, yaml.ScalarNode):
        reader.note("`functions` must be a block of text, begun with `functions: |`", section)
        return ""
    return "" if section is None else str(section.value)


def write_spec(blueprint: Blueprint) -> bytes:
    """The fields and rules of a blueprint, each held for certain, with its functions as they are."""
    defaults, sure = asdict(Field("")), {"confidence": 1}
    fields = [
        {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in asdict(field).items()
            if value != defaults[key] or (key == "start" and field.offset is None)
        }
        | sure
        for field in blueprint.fields
    ]
    entries = {"fields": fields, "rules": [asdict(rule) | sure for rule in blueprint.rules]}
    text = yaml.dump(entries, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, width=1000)
    if blueprint.functions:
        text += yaml.dump(
            {"functions": blueprint.functions}, Dumper=yaml.CSafeDumper, default_style="|"
        ).replace('"functions"', "functions", 1)
    return text.encode()
