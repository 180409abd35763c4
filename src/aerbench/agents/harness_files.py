"""An agent that a user's file defines: a harness, or a fitted depth router."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from aerbench.agents.harness_folders import LIMITS, Parts
from aerbench.agents.runtimes.depth import DepthRouter, Routes
from aerbench.agents.runtimes.harness import Harness, read_harness
from aerbench.agents.runtimes.loop import Runtime
from aerbench.core.errors import InputError
from aerbench.core.files import read_tree
from aerbench.core.yaml_form import Form
from aerbench.core.yaml_text import read_enough

_PAGE = "docs/runtimes.md"


@dataclass(frozen=True)
class HarnessFile:
    name: str
    text: str
    """As JSON, so that a job can carry it and a change of comments or spacing is no change."""


def names_a_file(agent: str) -> bool:
    return Path(agent).suffix.lower() in (".yaml", ".yml", ".json")


def read_harness_file(path: Path) -> HarnessFile:
    if path.is_dir():
        tree = read_tree(path, LIMITS)
        if problems := [each for each in tree.problems if not each.startswith(".")]:
            raise InputError(f"{path}: {problems[0]}. A harness may hold {LIMITS.total_bytes:,} bytes.")
        return HarnessFile(path.resolve().name, Parts.of_files(tree.files, str(path)).text)
    if not path.is_file():
        raise InputError(
            f"there is no harness file or folder {path}. Check its path, or name a built-in agent."
        )
    form = Form(read_enough(path), str(path), _PAGE)
    if not isinstance(form.values, dict):
        raise InputError(f"{path} must be a mapping with keys such as `extends` and `modules`.")
    _defined(form)
    return HarnessFile(path.stem, json.dumps(form.values, ensure_ascii=False, separators=(",", ":")))


def agent_of(text: str, context_tokens: int | None) -> Runtime | DepthRouter:
    defined = _parsed(text)
    return (
        Runtime(defined, context_tokens)
        if isinstance(defined, Harness)
        else DepthRouter(defined, context_tokens)
    )


@lru_cache(maxsize=16)
def _parsed(text: str) -> Harness | Routes:
    return _defined(Form(text.encode(), "the harness", _PAGE))


def _defined(form: Form) -> Harness | Routes:
    if isinstance(form.values, dict) and "examples" in form.values:
        with form.at():
            return Routes.model_validate(form.values)
    return read_harness(form)
