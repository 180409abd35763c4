"""The rule language: one blueprint gives an interpreter, a native target and a Python program that agree."""

from aerbench.blueprint.errors import BlueprintError, Fault
from aerbench.blueprint.machine import Machine
from aerbench.blueprint.model import Blueprint, Field, Rule, Step
from aerbench.blueprint.program import Program, build, build_leniently

__all__ = [
    "Blueprint",
    "BlueprintError",
    "Fault",
    "Field",
    "Machine",
    "Program",
    "Rule",
    "Step",
    "build",
    "build_leniently",
]
