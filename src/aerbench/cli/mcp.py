import subprocess
import sys
from contextlib import suppress
from typing import Annotated

from typer import Exit, Option

from aerbench.cli import options as flags
from aerbench.cli.flag_groups import Options, with_flag_groups
from aerbench.cli.visiting import Name, Out, conclude
from aerbench.core.budget import BudgetChange
from aerbench.core.conditions import Conditions
from aerbench.core.errors import BenchError, InputError
from aerbench.core.extras import require_extra


@with_flag_groups
def command(
    source: flags.Source,
    *,
    out: Out,
    name: Name = None,
    finish: Annotated[
        bool, Option("--finish", help="Serve nothing: grade the episode of a server that was killed.")
    ] = False,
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
    """Serve an episode to an MCP client, over standard input and output.

    It is graded when the client calls `finish` or leaves. The client works outside the sandbox, so the result
    is marked as not isolated.
    """
    require_extra("mcp", "`aer mcp`")
    from aerbench.adapters.visit import Visit
    from aerbench.api.running import plan_run
    from aerbench.api.visiting import visit
    from aerbench.lab.arms import guest_arm

    def host(visit: Visit) -> None:
        if not finish:
            from aerbench.adapters.mcp import serve

            serve(visit)
        elif not visit.is_paused:
            raise InputError(f"{out} has no episode under way. Leave out --finish.")
        else:
            guest = visit.seat()
            # A fault is in the episode, which `conclude` tells of.
            with suppress(BenchError):
                guest.grade()

    arm = guest_arm(
        "mcp",
        name=name,
        budget=limits,
        transforms=transform or (),
        conditions=Conditions(tools=tools, prior=prior),
    )
    plan = plan_run(source, [arm], count=count, level=level, secret=secret, scale=scale, options=options)
    visited = visit(plan, out, host)
    if visited.paused:
        # A client kills its server soon after hanging up, so the grading is done where that can't reach it.
        again = [sys.executable, "-P", "-m", "aerbench", *sys.argv[1:], "--finish"]
        grading = subprocess.Popen(again, stdout=None if as_json else sys.stderr, start_new_session=True)
        raise Exit(grading.wait())
    conclude(visited, as_json=as_json, on_stderr=not finish)
