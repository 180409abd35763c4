from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli.options import AsJson, print_json


def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A run of several rungs on worlds.")],
    out: Annotated[Path, Option(metavar="FILE", help="A new .json file, for --agent.")],
    epsilon: Annotated[float, Option(metavar="X", help="The chance of failure that is accepted.")] = 0.1,
    as_json: AsJson = False,
) -> None:
    """Fit the depth router: for each task, the cheapest rung that is likely to succeed."""
    from aerbench.api.routing import fit_router
    from aerbench.report.terminal import say

    found = fit_router(run, out=out, epsilon=epsilon)
    if as_json:
        print_json(found)
    else:
        say("Instrument check: " * found.instrument_check + found.judged.sentence)
        say(f"Run it with --agent {found.file}")
