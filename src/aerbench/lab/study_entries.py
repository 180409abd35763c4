"""The entries of a study's file."""

import os
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    create_model,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from aerbench.agents import agent_named
from aerbench.agents.harness_files import names_a_file, read_harness_file
from aerbench.core.budget import BudgetChange, BudgetName
from aerbench.core.conditions import CONDITION_NAMES, Conditions
from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec
from aerbench.core.suite_options import SUITE_OPTIONS
from aerbench.core.task import Settings
from aerbench.lab.presenting import read_transforms
from aerbench.lab.study import CONDITIONS, Arm, Test
from aerbench.lab.tasks import settled

_DIFFERING = [name for name in CONDITIONS if name not in ("tasks", "isolation", "version")]
_AS_LIST = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_LOWER = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_CASED = BeforeValidator(
    lambda value: (
        (value.upper() if value[-1:].isdigit() else value.lower()) if isinstance(value, str) else value
    )
)
"""Profiles are in capitals, and words are not."""
_LOWER_BUT_A_FILE = AfterValidator(lambda name: name if _is_a_path(name) else name.strip().lower())
Word = Annotated[str, _LOWER]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]


def _is_a_path(agent: str) -> bool:
    return names_a_file(agent) or "/" in agent


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class BudgetEntry(_Entry):
    preset: Annotated[BudgetName, _LOWER] | None = None
    seconds: Amount | None = None
    tokens: Annotated[int, Field(ge=0)] | None = None
    cpu_seconds: Amount | None = None
    actions: Annotated[int, Field(ge=0)] | None = None
    cost: Amount | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: object) -> object:
        return {"preset": value} if isinstance(value, str) else value

    @property
    def change(self) -> BudgetChange:
        return BudgetChange(**self.model_dump(exclude={"preset"})).over(self.preset)


if TYPE_CHECKING:
    _SuiteOptions = _Entry
    _Conditions = _Entry
else:
    _SuiteOptions = create_model(
        "_SuiteOptions",
        __base__=_Entry,
        **{
            name: ((Path if option.is_path else Annotated[option.kind, _LOWER]) | None, None)
            for name, option in SUITE_OPTIONS.items()
        },
    )
    _Conditions = create_model(
        "_Conditions",
        __base__=_Entry,
        **{each.name: (Annotated[each.type, _CASED], each.default) for each in fields(Conditions)},
    )


class TasksEntry(_SuiteOptions):
    suite: Word | None = None
    folder: Path | None = None
    count: Count | None = None
    level: int = Settings().level
    base: bool = False
    scale: int = 1

    @field_validator("family", mode="before", check_fields=False)
    @classmethod
    def _from_list(cls, value: object) -> object:
        return ",".join(map(str, value)) if isinstance(value, list) else value

    def settings(self, home: Path) -> Settings:
        given = self.model_dump(include=set(SUITE_OPTIONS))
        options = {name: home / value if isinstance(value, Path) else value for name, value in given.items()}
        return (
            settled(self.suite, self.level, base=self.base, scale=self.scale, options=options)
            if self.suite
            else Settings()
        )


class ArmEntry(_Conditions):
    name: str | None = None
    agent: Annotated[str, _LOWER_BUT_A_FILE] | None = None
    command: str | None = None
    stand_in: Word | None = None
    mounts: Annotated[list[Path], _AS_LIST] = []
    model: str | None = None
    base_url: str | None = None
    acting: Annotated[Literal["tools", "schema"], _LOWER] = "tools"
    temperature: Amount | None = None
    reasoning: Annotated[Literal["low", "medium", "high"], _LOWER] | None = None
    max_output_tokens: Count | None = None
    context_tokens: Count | None = None
    price: Annotated[tuple[Amount, ...], Field(min_length=2, max_length=3)] | None = None
    logprobs: bool = False
    budget: BudgetEntry = BudgetEntry()
    transforms: Annotated[list[str], _AS_LIST] = []
    forks: Annotated[int, Field(ge=0, le=100)] = 0

    @property
    def label(self) -> str:
        return self.name or (self.agent and Path(self.agent).stem) or self.stand_in or "command"

    @property
    def lacks_a_model(self) -> bool:
        if self.model or not self.agent:
            return False
        return _is_a_path(self.agent) or agent_named(self.agent).needs_model

    def arm(self, name: str, shared: BudgetEntry, settings: Settings, home: Path) -> Arm:
        decoding = self.model_dump(include=set(ModelSpec.__dataclass_fields__) - {"name"})
        file = read_harness_file(home / self.agent) if self.agent and _is_a_path(self.agent) else None
        transforms, written = read_transforms(self.transforms, home)
        return Arm(
            name=name,
            agent=file.name if file else self.agent,
            harness=file.text if file else None,
            forks=self.forks,
            command=self.command,
            mounts=tuple((home / os.path.expanduser(mount)).absolute() for mount in self.mounts),  # noqa: PTH111 (Path raises on ~nobody)
            model=ModelSpec(self.model, **decoding) if self.model else None,
            budget=self.budget.change.over(shared.change),
            settings=settings,
            transforms=transforms,
            written=written,
            **self.model_dump(include=set(CONDITION_NAMES)),
        )


class ComparisonEntry(_Entry):
    arms: tuple[str, str]
    differs: Annotated[list[Word], _AS_LIST] = []

    @field_validator("differs")
    @classmethod
    def _are_conditions(cls, names: list[str]) -> list[str]:
        if not set(names) <= set(_DIFFERING):
            raise PydanticCustomError("differs", f"choose from {', '.join(_DIFFERING)}")
        return names


class TestEntry(_Entry):
    measure: Word
    higher: Annotated[tuple[str, ...], _AS_LIST] = ()
    lower: Annotated[tuple[str, ...], _AS_LIST] = ()
    correlates_with: Word | None = None
    above: FiniteFloat | None = None
    below: FiniteFloat | None = None

    def test(self) -> Test:
        is_difference = 0 < len(self.higher) == len(self.lower) and self.below is None
        is_bounded = (self.above, self.below) != (None, None)
        if not (is_bounded and not self.higher + self.lower if self.correlates_with else is_difference):
            raise InputError(
                "a test takes as many `higher` arms as `lower` ones, and perhaps `above`; "
                "or `correlates_with`, and `above` or `below`."
            )
        return Test(**dict(self))


class PredictionEntry(_Entry):
    claim: str
    tests: Annotated[list[TestEntry], _AS_LIST, Field(min_length=1)]
    needs_model: bool = False


class HypothesesEntry(_Entry):
    margin: Annotated[float, Field(gt=0, lt=1)]


Sweep = dict[str, Annotated[list[Any], _AS_LIST, Field(min_length=1)]]


class SmallEntry(_Entry):
    """What `--small` changes."""

    tasks: TasksEntry = TasksEntry()
    trials: Count | None = None
    sweep: Sweep = {}
    tokens_a_trial: Count | None = None


class StudyEntry(_Conditions):
    """Its conditions are those of each arm that doesn't state its own."""

    name: str | None = None
    tasks: TasksEntry
    arms: Annotated[list[ArmEntry], Field(min_length=1, max_length=1000)]
    trials: Count = 1
    budget: BudgetEntry = BudgetEntry()
    compare: list[ComparisonEntry] = []
    predict: Annotated[list[PredictionEntry], _AS_LIST] = []
    hypotheses: HypothesesEntry | None = None
    sweep: Sweep = {}
    model: str | None = None
    tokens_a_trial: Count | None = None
    small: SmallEntry | None = None
    stop_early: bool = False
    pass_at: Annotated[float, Field(gt=0, le=1)] = 1.0
