from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli import evolving as shared
from aerbench.cli.flag_groups import Decoding, Options, model_of, with_flag_groups
from aerbench.cli.launch import MaxRunCost
from aerbench.cli.options import AsJson, Jobs, Level, Secret
from aerbench.core.budget import BudgetChange
from aerbench.core.errors import InputError


@with_flag_groups
def command(
    harness: Annotated[
        str | None, Argument(metavar="HARNESS", help="A harness's folder or file, or a built-in agent.")
    ] = None,
    *,
    against: Annotated[
        str | None, Option(metavar="HARNESS", help="The original, over which it gains.")
    ] = None,
    agent_cmd: Annotated[str | None, Option(metavar="COMMAND", help="Your own agent, as HARNESS.")] = None,
    against_cmd: Annotated[
        str | None, Option(metavar="COMMAND", help="Your own agent, as the original.")
    ] = None,
    mount: Annotated[list[Path] | None, Option(metavar="PATH", help="Shows those a file or folder.")] = None,
    out: shared.Out = None,
    tasks: shared.Tasks = None,
    level: Level = None,
    options: Options,
    model: shared.Model = None,
    decoding: Decoding,
    challenger: shared.Role = None,
    role_url: shared.RoleUrl = None,
    transform: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name or a .py file to try, and no search. Repeatable."),
    ] = None,
    splits: Annotated[
        str | None, Option(metavar="D,C", help="Tasks for discovery and confirmation.  [default: 32,16]")
    ] = None,
    trials: Annotated[str, Option(metavar="D,C", help="Trials in each.")] = "2,5",
    eta: shared.Eta = None,
    alpha: shared.Alpha = 0.05,
    rule: shared.Rule = "test",
    secret: Secret = None,
    jobs: Jobs = None,
    limits: BudgetChange,
    max_run_cost: MaxRunCost = None,
    as_json: AsJson = False,
) -> None:
    """Look for a harmless change of presentation that destroys a harness's gain."""
    from aerbench.api.evolving import Command, Setup, plan_challenge

    if (harness is None) == (agent_cmd is None):
        raise InputError("name what is challenged: either a HARNESS or --agent-cmd COMMAND.")
    if (against is None) == (against_cmd is None):
        raise InputError("name the original: either --against HARNESS, such as g3, or --against-cmd COMMAND.")
    if mount and agent_cmd is None and against_cmd is None:
        raise InputError("--mount shows files to an outside agent. Give --agent-cmd too, or leave it out.")
    setup = Setup(
        tasks=shared.suite_of(tasks, options),
        level=level,
        options=options,
        model=model_of(model, decoding),
        budget=limits,
        challenger=shared.role_models(role_url, challenger)[0],
        splits=None if splits is None else shared.by_split(splits, "--splits", 2),
        trials=shared.by_split(trials, "--trials", 2),
        eta=eta,
        alpha=alpha,
        rule=rule,
        secret=secret,
        jobs=jobs,
        max_cost=max_run_cost,
    )
    mine, original = (
        Command(line or "", mount or ()) if name is None else name
        for name, line in ((harness, agent_cmd), (against, against_cmd))
    )
    shared.launch(plan_challenge(mine, original, setup, transforms=transform or ()), out, as_json=as_json)
