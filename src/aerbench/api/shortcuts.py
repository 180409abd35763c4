"""`aer run` and `aer study`, each in one call."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import Run, carry_out, plan_study
from aerbench.core.budget import BudgetChange, BudgetName
from aerbench.core.conditions import USUAL, Conditions
from aerbench.core.model import ModelSpec
from aerbench.lab.study_choices import Choices

Place = str | PathLike[str]


def run(
    source: Place,
    *,
    out: Place,
    agent: str | Sequence[str] = (),
    agent_cmd: str | Sequence[str] | None = None,
    mount: Place | Sequence[Place] = (),
    model: str | ModelSpec | Sequence[str | ModelSpec] = (),
    count: int | None = None,
    level: int | None = None,
    scale: int = 1,
    secret: str | None = None,
    base: bool = False,
    trials: int = 1,
    transform: str | Sequence[str] = (),
    conditions: Conditions = USUAL,
    budget: BudgetChange | BudgetName | None = None,
    pass_at: float = 1.0,
    jobs: int | None = None,
    cluster: str | None = None,
    max_run_cost: float | None = None,
    **options: object,
) -> Run:
    """Runs agents on a suite's fresh tasks, or a folder's, and grades them. The same call again resumes."""
    arms = arms_of(
        _several(agent),
        command=agent_cmd,
        mounts=_several(mount),
        models=[ModelSpec(each) if isinstance(each, str) else each for each in _several(model)],
        budget=BudgetChange().over(budget),
        transforms=_several(transform),
        conditions=conditions,
    )
    plan = plan_run(
        source,
        arms,
        count=count,
        level=level,
        secret=secret,
        base=base,
        scale=scale,
        options=options,
        trials=trials,
        pass_at=pass_at,
        jobs=jobs,
        cluster=cluster,
        max_cost=max_run_cost,
    )
    return carry_out(plan, out)


def study(
    source: Place,
    *,
    out: Place,
    secret: str | None = None,
    small: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    max_run_cost: float | None = None,
) -> Run:
    """Runs a study's file, or one that ships. The same call again resumes."""
    choices = Choices(small=small)
    return carry_out(
        plan_study(source, secret=secret, jobs=jobs, cluster=cluster, max_cost=max_run_cost, choices=choices),
        out,
    )


def _several(given: object) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]
