from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli.long_json import print_long_json
from aerbench.cli.options import AsJson


def command(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One run's folder, or several to compare.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="[default: RUN/report.html; for several runs, ./report.html]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML file on one run or several."""
    from aerbench.api.reporting import make_report
    from aerbench.report.ladder_text import show_runtimes
    from aerbench.report.run_text import show_predictions, show_run
    from aerbench.report.terminal import say

    found = make_report(runs, out)
    if as_json:
        print_long_json(found)
        return
    show_run(found.arms, found.episodes, found.verdicts)
    show_predictions(found.predictions)
    show_runtimes(found.runtimes)
    if not found.verdicts:
        say(found.headline, "bold")
    for standing in (standing for board in found.leaderboards for standing in board):
        if standing.repeatable:
            say(f"{standing.arm}: {'spent secret' if standing.secret_spent else 'repeatable tasks'}.")
    say(f"The report is {found.report}")
