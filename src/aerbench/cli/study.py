from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli.flag_groups import Decoding, with_flag_groups
from aerbench.cli.launch import Cluster, DryRun, MaxRunCost, launch
from aerbench.cli.options import AsJson, Jobs, Secret
from aerbench.core.budget import BudgetName


@with_flag_groups
def command(
    source: Annotated[
        str, Argument(metavar="FILE_OR_NAME", help="A study's YAML file, or a name from `aer list`.")
    ],
    *,
    out: Annotated[Path | None, Option(metavar="RUN", help="A new folder, or the one to resume.")] = None,
    model: Annotated[
        str | None, Option(metavar="PROVIDER/NAME", help="Takes the place of the study's model or stand-ins.")
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="The model's harness.  [default: shell]")
    ] = None,
    agent_cmd: Annotated[
        str | None, Option(metavar="COMMAND", help="Your own agent, in their place.")
    ] = None,
    mount: Annotated[list[Path] | None, Option(metavar="PATH", help="Shows it a file or folder.")] = None,
    decoding: Decoding,
    suite: Annotated[str | None, Option(metavar="NAME", help="In place of the study's.")] = None,
    count: Annotated[int | None, Option(min=1, metavar="N", help="How many tasks.")] = None,
    level: Annotated[int | None, Option(metavar="L", help="How hard, from 0.")] = None,
    trials: Annotated[
        int | None, Option(min=1, metavar="N", help="Episodes of each arm on each task.")
    ] = None,
    budget: Annotated[BudgetName | None, Option(help="30 minutes, 4 hours or 24 hours.")] = None,
    small: Annotated[bool, Option("--small", help="The study's small preset.")] = False,
    secret: Secret = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_run_cost: MaxRunCost = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Run a study: arms, trials, sweeps and planned comparisons."""
    from aerbench.agents import names_a_harness
    from aerbench.api.studying import plan_study
    from aerbench.lab.study_choices import Choices

    subject = _given(
        model=model,
        agent=str(Path(agent).absolute()) if agent and names_a_harness(agent) else agent,
        command=agent_cmd,
        mounts=mount and [path.absolute() for path in mount],
        **decoding,
    )
    choices = Choices(
        subject=subject,
        tasks=_given(suite=suite, count=count, level=level),
        trials=trials,
        budget=budget,
        small=small,
    )
    launch(
        plan_study(source, secret=secret, jobs=jobs, max_cost=max_run_cost, choices=choices, cluster=cluster),
        out,
        dry_run=dry_run,
        as_json=as_json,
    )


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}
