from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli.launch import DryRun, MaxRunCost, launch
from aerbench.cli.options import AsJson, Jobs, Secret


def command(
    source: Annotated[
        str, Argument(metavar="FILE_OR_NAME", help="A study's YAML file, or a name from `aer list`.")
    ],
    out: Annotated[Path | None, Option(metavar="RUN", help="A new folder, or the one to resume.")] = None,
    secret: Secret = None,
    jobs: Jobs = None,
    max_run_cost: MaxRunCost = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Run a study: arms, trials, sweeps and planned comparisons."""
    from aerbench.api.studying import plan_study

    launch(
        plan_study(source, secret=secret, jobs=jobs, max_cost=max_run_cost),
        out,
        dry_run=dry_run,
        as_json=as_json,
    )
