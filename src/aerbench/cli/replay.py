from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from aerbench.cli.options import AsJson, print_json


def command(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder.")],
    steps: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="For worlds: also writes each call, with the truth about it, as JSON Lines."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check a run: its ledgers, its actions and its grades."""
    from aerbench.api.replaying import replay
    from aerbench.report.terminal import progress_bar, say

    found = replay(run, steps=steps, progress=progress_bar)
    if as_json:
        print_json(found)
    else:
        unscored = f" {found.unscored} more have no score." if found.unscored else ""
        unscored += f" {found.not_run} of the study's episodes aren't in the folder." if found.not_run else ""
        say(
            found.difference
            or f"All {found.episodes - found.unscored} episodes replay to the same scores.{unscored}"
        )
    raise Exit(0 if found.ok else 1)
