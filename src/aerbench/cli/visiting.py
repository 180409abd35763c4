"""What `aer play` and `aer mcp` share: the choice of a task, and the ending."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from aerbench.cli.options import print_json

if TYPE_CHECKING:
    from aerbench.api.visiting import Visited

Out = Annotated[Path, Option(metavar="RUN", help="A new folder, or the one to return to.")]
Name = Annotated[str | None, Option(metavar="TEXT", help="What the results call this arm.")]


def conclude(visited: "Visited", *, as_json: bool, on_stderr: bool = False) -> None:
    from aerbench.core.text import counted
    from aerbench.report.terminal import say, show_scores

    episode = visited.episode
    with redirect_stdout(sys.stderr if as_json or on_stderr else sys.stdout):
        if episode and episode.scores:
            show_scores(episode.scores)
            say(f"It is marked as not isolated. The report is {visited.report}")
        elif episode:
            say(f"The bench failed, so the episode has no score: {episode.error}")
        if visited.paused:
            say("Paused, with the clock stopped. The same command returns.")
        elif visited.left:
            say(f"{counted(visited.left, 'episode')} to go. The same command begins the next.")
    if as_json:
        print_json(visited)
    if episode and not episode.scores:
        raise Exit(1)
