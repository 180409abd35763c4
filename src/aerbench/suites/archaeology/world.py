"""One version of a program: its blueprint, and what the generator knows beyond that."""

from collections.abc import Mapping
from dataclasses import dataclass

from aerbench.blueprint import Blueprint, Field


@dataclass(frozen=True)
class Mutation:
    kind: str
    subject: str
    change: str


@dataclass(frozen=True)
class World:
    blueprint: Blueprint
    blank: bytes
    """A file before any field is written over it."""
    header: int
    """How many leading bytes identify the format."""
    ranges: Mapping[str, range]
    """The values that each variable takes in play."""
    inputs: Mapping[str, Mapping[str, tuple[str, ...]]]
    """For each command that has rules: its inputs, and the values that each accepts."""
    mutations: tuple[Mutation, ...] = ()

    @property
    def variables(self) -> list[Field]:
        """The stored fields that hold state."""
        return [field for field in self.blueprint.fields if field.name in self.ranges]

    @property
    def checksum(self) -> Field | None:
        return next((field for field in self.blueprint.fields if field.role == "checksum"), None)

    @property
    def content_mask(self) -> int:
        """Every bit of a file but the checksum's."""
        return (1 << 8 * len(self.blank)) - 1 & ~(self.checksum.mask if self.checksum else 0)


def is_flag(values: range) -> bool:
    return values == range(2)
