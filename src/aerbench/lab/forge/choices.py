"""`forge.yaml`, which overrides any guess. It holds no threshold, so it can't move a gate."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from aerbench.core.yaml_form import Form

CHOICES = "forge.yaml"
Lines = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]
_Name = Annotated[str, Field(pattern=r"^\w[\w.+-]{0,59}$")]
_Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    command: _Name | None = None
    executable: str | None = None
    licence: str | None = None
    system: Annotated[Literal["make", "cmake", "autotools", "cargo"], _Lower] | None = None
    configure: str | None = None
    build: str | None = None
    install: str | None = None
    check: str | None = None
    build_seconds: Annotated[float, Field(gt=0, le=900)] = 300
    docs: Lines = ()
    data: Lines = ()
    tests: Lines = ()
    equivalents: Annotated[
        tuple[_Name, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ] = ()
    search_runs: Annotated[int, Field(ge=0, le=10_000_000)] = 100_000
    mutants: Annotated[int, Field(ge=1, le=1000)] = 60


def read_choices(text: bytes, name: str = CHOICES) -> Choices:
    form = Form(text, name, "docs/forge.md")
    values = form.values or {}
    if isinstance(values, dict) and "license" in values:
        values["licence"] = values.pop("license")
    with form.at():
        return Choices.model_validate(values)
