from pathlib import Path
from typing import Annotated

from typer import Option

from aerbench.cli.flag_groups import Decoding, Options, models_of, with_flag_groups
from aerbench.cli.launch import Cluster, DryRun, MaxRunCost, launch
from aerbench.cli.options import (
    AsJson,
    Base,
    Count,
    Jobs,
    Level,
    PriorLevel,
    Scale,
    Secret,
    Source,
    ToolProfile,
    Transforms,
)
from aerbench.core.budget import BudgetChange
from aerbench.core.conditions import Conditions, Reset, Transfer


@with_flag_groups
def command(
    source: Source,
    *,
    out: Annotated[Path | None, Option(metavar="RUN", help="A new folder, or the one to resume.")] = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A built-in agent, or a harness's file or folder. Repeat it for more."),
    ] = None,
    agent_cmd: Annotated[
        list[str] | None,
        Option(
            metavar="COMMAND", help="Your own agent: a shell line, run in the sandbox. Repeat it for more."
        ),
    ] = None,
    mount: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Shows your agent a file or folder, read-only. Repeatable."),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="PROVIDER/NAME", help="openai, anthropic or google. Repeat it to compare models."),
    ] = None,
    decoding: Decoding,
    count: Count = None,
    level: Level = None,
    secret: Secret = None,
    scale: Scale = 1,
    base: Base = False,
    options: Options,
    transform: Transforms = None,
    tools: ToolProfile = "T1",
    prior: PriorLevel = "P1",
    noise: Annotated[
        bool, Option("--noise", help="Adds timing lines, display-only state and litter.")
    ] = False,
    check: Annotated[bool, Option(help="Whether the workspace has ./check.")] = True,
    automation: Annotated[
        bool, Option("--automation", help="Supplies a script for routine probing.")
    ] = False,
    calibration: Annotated[bool, Option(help="Whether confidences count towards the score.")] = True,
    reset: Annotated[Reset | None, Option(help="Wipes the agent's context half-way, and keeps this.")] = None,
    transfer: Annotated[Transfer | None, Option(help="Sets a practice task first, and keeps this.")] = None,
    trials: Annotated[int, Option(metavar="N", help="Episodes of each agent on each task.")] = 1,
    jobs: Jobs = None,
    cluster: Cluster = None,
    limits: BudgetChange,
    max_run_cost: MaxRunCost = None,
    pass_at: Annotated[
        float, Option(metavar="X", help="The score that counts as a success in pass^k.")
    ] = 1.0,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Run agents on tasks, in a sandbox, and grade them.

    A budget that isn't given is the task's own. The same command again resumes a run that was cut short.
    """
    from aerbench.api.running import arms_of, plan_run

    arms = arms_of(
        agent or (),
        command=agent_cmd,
        mounts=mount or (),
        transforms=transform or (),
        conditions=Conditions(
            tools=tools,
            prior=prior,
            noise=noise,
            check=check,
            automation=automation,
            calibration=calibration,
            reset=reset,
            transfer=transfer,
        ),
        models=models_of(model, decoding),
        budget=limits,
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
        max_cost=max_run_cost,
        cluster=cluster,
    )
    launch(plan, out, dry_run=dry_run, as_json=as_json)
