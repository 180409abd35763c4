"""The stored form of a runtime: how the model acts, and which modules take part."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from aerbench.agents.runtimes.module import Module, Settings
from aerbench.agents.runtimes.modules import MODULES
from aerbench.core import yaml_text
from aerbench.core.errors import InputError
from aerbench.core.session import Session

_FOLDER = files(__package__) / "rungs"
RUNGS = tuple(sorted(file.name.removesuffix(".yaml") for file in _FOLDER.iterdir()))

Acting = Literal["plan", "tools"]
"""`plan`: one answer, which is a list of calls that are made blind. `tools`: calls, each with its result."""


@dataclass(frozen=True)
class Harness:
    summary: str
    acting: Acting
    modules: Mapping[str, Settings]
    """In the order in which their hooks run. In `call` the first is the outermost."""

    def start(self, session: Session, context_tokens: int) -> dict[str, Module]:
        return {
            name: MODULES[name](session, settings, context_tokens) for name, settings in self.modules.items()
        }


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    summary: str
    acting: Acting
    modules: dict[str, dict[str, object] | None]


def read_harness(data: bytes, *, name: str) -> Harness:
    try:
        yaml_text.compose(data)  # Refuses what is too large or too deep to load.
        file = _File.model_validate(yaml.load(data, yaml.CSafeLoader))
    except ValidationError as error:
        raise _refusal(name, error) from None
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{name} can't be read: {error}.") from None
    modules = {module: _settings(name, module, given or {}) for module, given in file.modules.items()}
    return Harness(file.summary, file.acting, modules)


@cache
def rung(name: str) -> Harness:
    return read_harness((_FOLDER / f"{name}.yaml").read_bytes(), name=f"{name}.yaml")


def _settings(name: str, module: str, given: Mapping[str, object]) -> Settings:
    if module not in MODULES:
        raise InputError(f"{name}: unknown module {module!r}. Choose from {', '.join(MODULES)}.")
    try:
        return MODULES[module].settings_kind.model_validate(given)
    except ValidationError as error:
        raise _refusal(f"{name}, module {module}", error) from None


def _refusal(place: str, error: ValidationError) -> InputError:
    first = error.errors()[0]
    return InputError(f"{', '.join([place, *map(str, first['loc'])])}: {first['msg']}.")
