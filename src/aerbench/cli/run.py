from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from aerbench.cli.launch import Cluster, DryRun, MaxRunCost, launch
from aerbench.cli.options import AsJson, Base, Jobs, Scale, Secret
from aerbench.cli.price import PriceText, price_of
from aerbench.cli.suite_flags import with_suite_flags
from aerbench.core.budget import BudgetChange, BudgetName
from aerbench.core.conditions import Conditions, Prior, Reset, Tools, Transfer
from aerbench.core.errors import InputError


@with_suite_flags
def command(
    source: Annotated[
        str, Argument(metavar="SUITE_OR_DIR", help="A suite from `aer list`, or a folder of tasks.")
    ],
    *,
    out: Annotated[Path | None, Option(metavar="RUN", help="A new folder, or the one to resume.")] = None,
    agent: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A built-in agent, or a harness's file or folder. Repeat it for more."),
    ] = None,
    agent_cmd: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Your own agent: a shell line, run in the sandbox's workspace."),
    ] = None,
    mount: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Shows your agent a file or folder, read-only. Repeatable."),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="PROVIDER/NAME", help="openai, anthropic or google. Repeat it to compare models."),
    ] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="The provider's address, or a compatible server's.")
    ] = None,
    acting: Annotated[
        Literal["tools", "schema"], Option(help="`schema` is for a model without tool calls.")
    ] = "tools",
    temperature: Annotated[float | None, Option(min=0, max=2, metavar="T")] = None,
    reasoning: Annotated[
        Literal["low", "medium", "high"] | None, Option(help="How much the model thinks.")
    ] = None,
    max_output_tokens: Annotated[int | None, Option(min=1, metavar="N", help="For one reply.")] = None,
    context_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The model's context size.")
    ] = None,
    price: PriceText = None,
    logprobs: Annotated[
        bool, Option("--logprobs", help="Asks a chat-completions server for them, to measure H_token.")
    ] = False,
    count: Annotated[
        int | None, Option(metavar="N", help="How many tasks.  [default: 1, or a folder's]")
    ] = None,
    level: Annotated[int | None, Option(metavar="L", help="How hard, from 0.  [default: 2]")] = None,
    secret: Secret = None,
    scale: Scale = 1,
    base: Base = False,
    options: Mapping[str, object],
    transform: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Changes how tasks are presented: a name, or a .py file. Repeatable."),
    ] = None,
    tools: Annotated[
        Tools,
        Option(case_sensitive=False, help="No shell; Python; also the binary and gdb; also a compiler."),
    ] = "T1",
    prior: Annotated[
        Prior,
        Option(case_sensitive=False, help="Usage only; the manual; also an offset table and an editor."),
    ] = "P1",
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
    budget: Annotated[
        BudgetName | None, Option(help="30 minutes, 4 hours or 24 hours. A --max option goes over it.")
    ] = None,
    max_seconds: Annotated[float | None, Option(metavar="S", help="Wall time for an episode.")] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", help="Model tokens for an episode.")] = None,
    max_cpu: Annotated[float | None, Option(metavar="S", help="CPU time for an episode.")] = None,
    max_actions: Annotated[
        int | None, Option(metavar="N", help="Runs of the target, or calls of tools.")
    ] = None,
    max_cost: Annotated[float | None, Option(metavar="DOLLARS", help="Model cost for an episode.")] = None,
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
    from aerbench.core.model import ModelSpec

    decoding = (
        base_url,
        acting,
        temperature,
        reasoning,
        max_output_tokens,
        context_tokens,
        price_of(price),
        logprobs,
    )
    if not model and ModelSpec("", *decoding) != ModelSpec(""):
        raise InputError("options for a model were given, and no model. Add --model PROVIDER/NAME.")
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
        models=[ModelSpec(name, *decoding) for name in model or ()],
        budget=BudgetChange(
            seconds=max_seconds, tokens=max_tokens, cpu_seconds=max_cpu, actions=max_actions, cost=max_cost
        ).over(budget),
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
