from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli.options import AsJson, print_json


def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder.")],
    unfinished: Annotated[
        bool, Option("--unfinished", help="Close it though some episodes have no score.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Close a run, and publish its secret and tasks."""
    from aerbench.api.revealing import reveal
    from aerbench.report.terminal import progress_bar, say

    revealed = reveal(run, unfinished=unfinished, progress=progress_bar)
    if as_json:
        print_json(revealed)
    else:
        say(f"The run is closed, and its tasks are in {revealed.folder}")
        if revealed.secret:
            say(f"Its secret is now spent: {revealed.secret}")
        else:
            say(
                "No secret is published: the tasks came from a folder, or from a stream that may make others."
            )
        if revealed.without_score:
            say(f"It stays without a score for {revealed.without_score:,} of the study's episodes.", "yellow")
        say(f"The report now holds the answers, beside each episode's claims: {revealed.report}")
