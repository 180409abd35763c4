from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli.flag_groups import Options, with_flag_groups
from aerbench.cli.options import AsJson, Base, Jobs, Scale, Secret, print_json


@with_flag_groups
def command(
    suite: Annotated[str, Argument(metavar="SUITE", help="A suite from `aer list`.")],
    *,
    out: Annotated[Path, Option(metavar="DIR", help="Gets a folder for each task.")],
    count: Annotated[int, Option(metavar="N", help="How many tasks.")] = 1,
    level: Annotated[int, Option(metavar="L", help="How hard, from 0.")] = 2,
    scale: Scale = 1,
    secret: Secret = None,
    base: Base = False,
    options: Options,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Make tasks, each with a public and a private half."""
    from aerbench.api.generating import generate
    from aerbench.report.terminal import progress_bar, say

    tasks = generate(
        suite,
        out=out,
        count=count,
        level=level,
        scale=scale,
        secret=secret,
        base=base,
        jobs=jobs,
        progress=progress_bar,
        **options,
    )
    if as_json:
        print_json({"tasks": tasks, "repeatable": secret is not None})
    else:
        for task in tasks:
            say(str(task))
