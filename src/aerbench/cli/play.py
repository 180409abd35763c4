import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from typing import Annotated

from typer import Option

from aerbench.cli import options as flags
from aerbench.cli.price import PriceText, price_of
from aerbench.cli.suite_flags import with_suite_flags
from aerbench.cli.visiting import Name, Out, conclude
from aerbench.core.budget import BudgetChange
from aerbench.core.conditions import Conditions
from aerbench.core.errors import BenchError, InputError


@with_suite_flags
def command(
    source: flags.Source,
    *,
    out: Out,
    name: Name = None,
    model: Annotated[
        str | None, Option(metavar="PROVIDER/NAME", help="A model that works for you when you :ask it to.")
    ] = None,
    base_url: flags.BaseUrl = None,
    price: PriceText = None,
    count: flags.Count = None,
    level: flags.Level = None,
    secret: flags.Secret = None,
    scale: flags.Scale = 1,
    options: Mapping[str, object],
    transform: flags.Transforms = None,
    tools: flags.ToolProfile = "T1",
    prior: flags.PriorLevel = "P1",
    budget: flags.NamedBudget = None,
    max_seconds: flags.MaxSeconds = None,
    max_tokens: flags.MaxTokens = None,
    max_cpu: flags.MaxCpu = None,
    max_actions: flags.MaxActions = None,
    max_cost: flags.MaxCost = None,
    as_json: flags.AsJson = False,
) -> None:
    """Take a task yourself, or with a model, under the same meter and grader.

    You can pause at any point. The same command returns, or begins the next task.
    """
    from aerbench.adapters.desk.terminal import Desk
    from aerbench.adapters.visit import Visit
    from aerbench.api.running import plan_run
    from aerbench.api.visiting import visit
    from aerbench.core.model import ModelSpec
    from aerbench.lab.arms import guest_arm

    def host(visit: Visit) -> None:
        guest = visit.seat()
        # A fault is in the episode, which `conclude` tells of.
        with suppress(BenchError), redirect_stdout(sys.stderr if as_json else sys.stdout):
            Desk(guest).sit()

    if not model and (base_url or price):
        raise InputError("options for a model were given, and no model. Add --model PROVIDER/NAME.")
    limits = BudgetChange(
        seconds=max_seconds, tokens=max_tokens, cpu_seconds=max_cpu, actions=max_actions, cost=max_cost
    )
    arm = guest_arm(
        "person",
        name="team" if model and name is None else name,
        helper=ModelSpec(model, base_url, price=price_of(price)) if model else None,
        budget=limits.over(budget),
        transforms=transform or (),
        conditions=Conditions(tools=tools, prior=prior),
    )
    plan = plan_run(source, [arm], count=count, level=level, secret=secret, scale=scale, options=options)
    conclude(visit(plan, out, host), as_json=as_json)
