from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from aerbench.cli.options import AsJson, print_json


def command(
    task: Annotated[Path, Argument(metavar="TASK", help="A folder from `aer forge`.")],
    *,
    out: Annotated[Path, Option(metavar="DIR", help="Gets a folder named after the task.")],
    to: Annotated[Literal["programbench"], Option("--format", help="The layout.")] = "programbench",
    as_json: AsJson = False,
) -> None:
    """Write a forged task, hidden tests included, in another tool's layout."""
    from aerbench.api.exporting import export_programbench
    from aerbench.report.terminal import say

    folder = export_programbench(task, out=out)
    if as_json:
        print_json({"format": to, "folder": folder})
    else:
        say(str(folder))
