import sys
from contextlib import redirect_stdout, suppress
from typing import Annotated

from typer import Option

from aerbench.cli import options as flags
from aerbench.cli.flag_groups import Decoding, Options, model_of, with_flag_groups
from aerbench.cli.visiting import Name, Out, conclude
from aerbench.core.budget import BudgetChange
from aerbench.core.conditions import Conditions
from aerbench.core.errors import BenchError


@with_flag_groups
def command(
    source: flags.Source,
    *,
    out: Out,
    name: Name = None,
    model: Annotated[
        str | None, Option(metavar="PROVIDER/NAME", help="A model that works for you when you :ask it to.")
    ] = None,
    decoding: Decoding,
    count: flags.Count = None,
    level: flags.Level = None,
    secret: flags.Secret = None,
    scale: flags.Scale = 1,
    options: Options,
    transform: flags.Transforms = None,
    tools: flags.ToolProfile = "T1",
    prior: flags.PriorLevel = "P1",
    limits: BudgetChange,
    as_json: flags.AsJson = False,
) -> None:
    """Take a task yourself, or with a model, under the same meter and grader.

    You can pause at any point. The same command returns, or begins the next task.
    """
    from aerbench.adapters.desk.terminal import Desk
    from aerbench.adapters.visit import Visit
    from aerbench.api.running import plan_run
    from aerbench.api.visiting import visit
    from aerbench.lab.arms import guest_arm

    def host(visit: Visit) -> None:
        guest = visit.seat()
        # A fault is in the episode, which `conclude` tells of.
        with suppress(BenchError), redirect_stdout(sys.stderr if as_json else sys.stdout):
            Desk(guest).sit()

    arm = guest_arm(
        "person",
        name="team" if model and name is None else name,
        helper=model_of(model, decoding),
        budget=limits,
        transforms=transform or (),
        conditions=Conditions(tools=tools, prior=prior),
    )
    plan = plan_run(source, [arm], count=count, level=level, secret=secret, scale=scale, options=options)
    conclude(visit(plan, out, host), as_json=as_json)
