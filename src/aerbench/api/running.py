"""`aer run`: a study with an arm for each agent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

from aerbench.agents import agent_named, names_a_harness
from aerbench.agents.harness_files import read_harness_file
from aerbench.core.budget import BudgetChange
from aerbench.core.conditions import USUAL, Conditions
from aerbench.core.errors import InputError
from aerbench.core.model import ModelSpec
from aerbench.core.task import Settings, read_card
from aerbench.lab.arms import check_definition
from aerbench.lab.presenting import read_transforms
from aerbench.lab.runner import Plan
from aerbench.lab.study import Arm, Study
from aerbench.lab.tasks import find_tasks, settled, size_of
from aerbench.suites import SUITES


def arms_of(
    agents: Sequence[str] = (),
    *,
    command: str | Sequence[str] | None = None,
    mounts: Sequence[str | PathLike[str]] = (),
    models: Sequence[ModelSpec] = (),
    budget: BudgetChange | None = None,
    transforms: Sequence[str] = (),
    conditions: Conditions = USUAL,
) -> list[Arm]:
    """An agent that takes a model gets an arm for each model."""
    limits = budget or BudgetChange()
    named = [_arm(name, limits) for name in dict.fromkeys(agents)]
    if repeated := [name for name, count in Counter(arm.name for arm in named).items() if count > 1]:
        raise InputError(f"two agents are called {repeated[0]!r}. Give the file another name.")
    seats = [(arm, agent_named(arm.name, arm.harness).needs_model) for arm in named]
    if lines := [command] if isinstance(command, str) else command:
        paths = tuple(Path(path).absolute() for path in mounts)
        for number, line in enumerate(lines, 1):
            name = f"command {number}" if lines[1:] else "command"
            seats.append((Arm(name, command=line, mounts=paths, budget=limits), True))
    elif mounts:
        raise InputError("--mount shows files to an outside agent. Give --agent-cmd too, or leave it out.")
    if not seats:
        raise InputError(
            "no agent was given. Add --agent shell for a model, another of `aer list`, or --agent-cmd COMMAND."
        )
    if models and not any(takes_model for _, takes_model in seats):
        raise InputError(
            "none of these agents uses a model. Give --agent shell or --agent-cmd, or leave out --model."
        )
    arms, (names, written) = [], read_transforms(transforms)
    for arm, takes_model in seats:
        for model in dict.fromkeys(models) if takes_model and models else [None]:
            name = f"{arm.name} {model.name}" if model and len(models) > 1 else arm.name
            arms.append(
                replace(arm, name=name, model=model, transforms=names, written=written, **asdict(conditions))
            )
            check_definition(arms[-1])
    return arms


def _arm(agent: str, limits: BudgetChange) -> Arm:
    if not names_a_harness(agent):
        return Arm(agent, agent=agent, budget=limits)
    file = read_harness_file(Path(agent))
    return Arm(file.name, agent=file.name, harness=file.text, budget=limits)


def plan_run(
    source: str | PathLike[str],
    arms: Sequence[Arm],
    *,
    count: int | None = None,
    level: int | None = None,
    secret: str | None = None,
    base: bool = False,
    scale: int = 1,
    options: Mapping[str, object] | None = None,
    trials: int = 1,
    pass_at: float = 1.0,
    jobs: int | None = None,
    max_cost: float | None = None,
    cluster: str | None = None,
) -> Plan:
    """For fresh tasks of a suite, or for the tasks in a folder."""
    suite = source if isinstance(source, str) and source in SUITES else None
    given = {name: value for name, value in (options or {}).items() if value is not None}
    chosen, found = ([], []) if suite else find_tasks(Path(source), count)
    settings = Settings()
    if suite:
        settings = settled(
            suite, settings.level if level is None else level, base=base, scale=scale, options=given
        )
    elif base or given or (level, secret, scale) != (None, None, 1):
        flags = ", ".join(f"--{name}" for name in (*given, "level", "scale", "secret"))
        raise InputError(f"the tasks in {source} are already made. Leave out {flags} and --base.")
    ids = tuple(read_card(folder).id for folder in chosen)
    study = Study(
        name=suite or "tasks",
        suite=suite,
        count=len(ids) or ((size_of(suite or "", settings) or 1) if count is None else count),
        task_ids=ids,
        arms=tuple(replace(arm, settings=settings) for arm in arms),
        trials=trials,
        pass_at=pass_at,
    )
    return Plan(
        study=study,
        secret=secret,
        task_folders=chosen,
        private=found,
        jobs=jobs,
        max_cost=max_cost,
        cluster=cluster,
    )
