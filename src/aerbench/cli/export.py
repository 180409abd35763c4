from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from aerbench.cli.options import AsJson, print_json


def command(
    sources: Annotated[
        list[Path], Argument(metavar="RUN_OR_TASKS...", help="Runs, tasks or folders of tasks.")
    ],
    *,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")],
    to: Annotated[
        Literal["jsonl", "parquet", "programbench"],
        Option(
            "--format", case_sensitive=False, help="The last is for one forged task, with its hidden tests."
        ),
    ] = "jsonl",
    as_json: AsJson = False,
) -> None:
    """Write public halves, results and transcripts as tables. A revealed run is written whole."""
    from aerbench.api.exporting import export
    from aerbench.core.text import counted
    from aerbench.report.terminal import say

    exported = export(sources, out=out, format=to)
    if as_json:
        print_json(exported)
        return
    for name, count in exported.rows.items():
        say(f"{exported.folder / name}: {counted(count, 'row')}")
    if not exported.rows:
        say(str(exported.folder))
