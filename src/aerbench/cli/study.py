from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from aerbench.cli.launch import Cluster, DryRun, MaxRunCost, launch
from aerbench.cli.options import AsJson, Jobs, Secret
from aerbench.cli.price import PriceText, price_of
from aerbench.core.budget import BudgetName


def command(
    source: Annotated[
        str, Argument(metavar="FILE_OR_NAME", help="A study's YAML file, or a name from `aer list`.")
    ],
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
    base_url: Annotated[str | None, Option(metavar="URL", help="The provider's address.")] = None,
    acting: Annotated[Literal["tools", "schema"] | None, Option(help="As for `aer run`.")] = None,
    temperature: Annotated[float | None, Option(min=0, max=2, metavar="T")] = None,
    reasoning: Annotated[Literal["low", "medium", "high"] | None, Option(help="How much it thinks.")] = None,
    max_output_tokens: Annotated[int | None, Option(min=1, metavar="N", help="For one reply.")] = None,
    context_tokens: Annotated[int | None, Option(min=1, metavar="N", help="Its context size.")] = None,
    price: PriceText = None,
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
        base_url=base_url,
        acting=acting,
        temperature=temperature,
        reasoning=reasoning,
        max_output_tokens=max_output_tokens,
        context_tokens=context_tokens,
        price=price_of(price),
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
