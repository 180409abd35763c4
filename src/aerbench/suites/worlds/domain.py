"""The words in which a world is told."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

DOMAINS = ("stock", "releases")


def read_text(name: str) -> str:
    return files(__package__).joinpath("text", name).read_text()


@cache
def read_toml(name: str) -> Mapping[str, Any]:
    return tomllib.loads(read_text(f"{name}.toml"))


@dataclass(frozen=True)
class Domain:
    name: str
    setting: str
    nouns: Mapping[str, str]
    tools: Mapping[str, Sequence[str]]
    """By role: the tool's name, then its synonyms."""
    names: Mapping[str, Sequence[str]]

    def phrase(self, text: str) -> str:
        return Template(text).substitute(self.nouns)

    def say(self, sentence: str, /, **slots: object) -> str:
        return self.phrase(read_toml("sentences")[sentence]).format(**slots)

    def word(self, name: str) -> str:
        """An argument or a field, as the agent sees it."""
        return self.nouns.get(name, name)

    def tool(self, role: str) -> str:
        return self.tools[role][0]


@cache
def domain_named(name: str) -> Domain:
    data = read_toml(f"domains/{name}")
    capitals = {word.capitalize(): noun.capitalize() for word, noun in data["nouns"].items()}
    return Domain(name, data["setting"], data["nouns"] | capitals, data["tools"], data["names"])
