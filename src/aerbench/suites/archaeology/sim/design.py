"""The game's variables and rules at one level, before they are given a file format."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from aerbench.blueprint import Field, Rule
from aerbench.suites.archaeology.mutations.rules import text_of
from aerbench.suites.archaeology.shapes import shape_of
from aerbench.suites.archaeology.world import FULL_LEVEL

COMMANDS = ("month", "graduate")


@dataclass(frozen=True)
class Design:
    fields: tuple[Field, ...]
    rules: tuple[Rule, ...]
    endings: tuple[str, ...]
    about: Mapping[str, str]
    fixed_ranges: Mapping[str, range]
    """Of the variables that no rule clamps."""
    girls: int = 1

    @property
    def ranges(self) -> dict[str, range]:
        clamps = {name: values for rule in self.rules for name, values in shape_of(rule).clamps.items()}
        return {**self.fixed_ranges, **clamps}


@cache
def base_design(level: int, scale: int) -> Design:
    """Each step of scale adds a sister, with variables and rules of her own."""
    first = design_without(
        frozenset(e["name"] for e in _base()["variables"] if e.get("level", FULL_LEVEL) > level)
    )
    girls = [first, *(_sister(first, number) for number in range(2, scale + 1))]
    return replace(
        first,
        fields=tuple(field for girl in girls for field in girl.fields),
        rules=tuple(rule for girl in girls for rule in girl.rules),
        about={name: text for girl in girls for name, text in girl.about.items()},
        fixed_ranges={name: values for girl in girls for name, values in girl.fixed_ranges.items()},
        girls=scale,
    )


def _sister(first: Design, number: int) -> Design:
    def hers(code: str) -> str:
        code = re.sub(r"'[^']*'|\w+", lambda word: word[0] + f"_{number}" * (word[0] in first.about), code)
        return re.sub(r"print\(.", lambda start: f"{start[0]}Girl {number}: ", code)

    return replace(
        first,
        fields=tuple(
            replace(field, name=hers(field.name), shown_as=field.shown_as and f"{field.shown_as} {number}")
            for field in first.fields
        ),
        rules=tuple(
            Rule(f"{rule.name}_{number}", rule.command, hers(rule.when), hers(rule.do))
            for rule in first.rules
        ),
        about={hers(name): text for name, text in first.about.items()},
        fixed_ranges={hers(name): values for name, values in first.fixed_ranges.items()},
    )


@cache
def _base() -> Any:
    return yaml.load(files(__package__).joinpath("base.yaml").read_bytes(), yaml.CSafeLoader)


@cache
def design_without(absent: frozenset[str]) -> Design:
    """One girl, without these variables and whatever mentions them."""
    base = _base()
    kept = [entry for entry in base["variables"] if entry["name"] not in absent]
    rules = [
        Rule(entry["name"], command, entry.get("when", "True"), entry["do"])
        for command in COMMANDS
        for entry in base[command]
    ]
    return Design(
        fields=tuple(
            Field(**{key: value for key, value in entry.items() if key not in ("about", "level", "range")})
            for entry in kept
        ),
        rules=_without(absent, rules),
        endings=() if "career" in absent else tuple(base["endings"]),
        about={entry["name"]: entry["about"] for entry in kept},
        fixed_ranges={
            entry["name"]: range(entry["range"][0], entry["range"][1] + 1)
            for entry in kept
            if "range" in entry
        },
    )


def _without(absent: frozenset[str], rules: Sequence[Rule]) -> tuple[Rule, ...]:
    def is_possible(node: ast.AST) -> bool:
        return not any(isinstance(part, ast.Name) and part.id in absent for part in ast.walk(node))

    kept = []
    for rule in rules:
        when, do = ast.parse(rule.when), ast.parse(rule.do)
        do.body = list(filter(is_possible, do.body))
        if is_possible(when) and not all(isinstance(statement, ast.Expr) for statement in do.body):
            kept.append(replace(rule, when=text_of(when), do=text_of(do)))
    return tuple(kept)
