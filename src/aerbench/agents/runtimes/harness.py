"""The stored form of a runtime: how the model acts, and which modules take part."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator

from aerbench.agents.runtimes.module import Module, Settings
from aerbench.agents.runtimes.modules import MODULES, module_named
from aerbench.agents.runtimes.work import Work
from aerbench.core.errors import InputError
from aerbench.core.yaml_form import Form

_FOLDER = files(__package__) / "harnesses"
HARNESSES = tuple(
    sorted((file.name.removesuffix(".yaml") for file in _FOLDER.iterdir()), key=lambda n: (n[0] != "g", n))
)
RUNGS = tuple(name for name in HARNESSES if name.startswith("g"))

Acting = Literal["plan", "tools"]
"""`plan`: one answer, which is a list of calls that are made blind. `tools`: calls, each with its result."""


@dataclass(frozen=True)
class Harness:
    summary: str
    acting: Acting
    modules: Mapping[str, Settings]
    """In the order in which their hooks run. In `call` the first is the outermost."""

    def start(self, work: Work) -> dict[str, Module]:
        return {name: module_named(name)(work, settings) for name, settings in self.modules.items()}


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


_Name = Annotated[str, BeforeValidator(_word)]


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["1"] = "1"
    summary: str = ""
    extends: _Name | None = None
    acting: Annotated[Acting, BeforeValidator(_word)] | None = None
    modules: list[_Name] = []
    without: list[_Name] = []
    settings: dict[str, dict[str, Any]] = {}

    @field_validator("modules", "without", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value


def read_harness(form: Form) -> Harness:
    with form.at():
        file = _File.model_validate(form.values)
    with form.at("extends"):
        base = shipped(file.extends) if file.extends else Harness("", "tools", {})
    names = [*(name.replace("-", "_") for name in file.modules), *base.modules]
    with form.at("without"):
        without = [name.replace("-", "_") for name in file.without]
        _require_among(without, list(base.modules), "can't be left out")
    names = [name for name in dict.fromkeys(names) if name not in without]
    with form.at("modules"):
        kinds = {name: module_named(name) for name in names}
    with form.at("without" if without else "modules"):
        for name, kind in kinds.items():
            if lacking := [each for each in kind.needs if each not in kinds]:
                raise InputError(f"the module {name} needs {lacking[0]}. Keep both, or neither.")
    with form.at("settings"):
        _require_among(list(file.settings), names, "has settings")
    modules, order = {}, list(MODULES)
    for name in sorted(names, key=lambda name: order.index(name) if name in order else -1):
        with form.at("settings", name):
            given = base.modules[name].model_dump() if name in base.modules else {}
            modules[name] = kinds[name].settings_kind.model_validate(given | file.settings.get(name, {}))
    return Harness(file.summary, file.acting or base.acting, modules)


@cache
def shipped(name: str) -> Harness:
    if name not in HARNESSES:
        raise InputError(f"unknown harness {name!r}. Choose from {', '.join(HARNESSES)}.")
    return read_harness(Form((_FOLDER / f"{name}.yaml").read_bytes(), f"{name}.yaml"))


def _require_among(given: list[str], names: list[str], words: str) -> None:
    if unknown := [name for name in given if name not in names]:
        raise InputError(f"{unknown[0]!r} {words}: it isn't among the modules, {', '.join(names) or 'none'}.")
