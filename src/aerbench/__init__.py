"""Agent benchmarks made from a secret at test time and graded by execution.

docs/python.md describes these names. Each is imported when it is first used, which keeps `aer --help` quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aerbench.api.analysing import analyse
    from aerbench.api.auditing import audit
    from aerbench.api.certifying import certify
    from aerbench.api.exporting import export
    from aerbench.api.generating import generate
    from aerbench.api.grading import grade
    from aerbench.api.replaying import replay
    from aerbench.api.reporting import make_report
    from aerbench.api.revealing import reveal
    from aerbench.api.shortcuts import run, study
    from aerbench.core.budget import BudgetChange
    from aerbench.core.conditions import Conditions
    from aerbench.core.errors import AerError, BenchError, InputError
    from aerbench.core.model import ModelSpec

__all__ = [
    "AerError",
    "BenchError",
    "BudgetChange",
    "Conditions",
    "InputError",
    "ModelSpec",
    "analyse",
    "audit",
    "certify",
    "export",
    "generate",
    "grade",
    "make_report",
    "replay",
    "reveal",
    "run",
    "study",
]
_HOMES = {
    "api.analysing": "analyse",
    "api.auditing": "audit",
    "api.certifying": "certify",
    "api.exporting": "export",
    "api.generating": "generate",
    "api.grading": "grade",
    "api.replaying": "replay",
    "api.reporting": "make_report",
    "api.revealing": "reveal",
    "api.shortcuts": "run study",
    "core.budget": "BudgetChange",
    "core.conditions": "Conditions",
    "core.errors": "AerError BenchError InputError",
    "core.model": "ModelSpec",
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"aerbench.{home}"), name)
    raise AttributeError(f"module 'aerbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
