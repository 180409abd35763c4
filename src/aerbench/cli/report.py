from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from aerbench.cli.options import AsJson, print_json

if TYPE_CHECKING:
    from aerbench.api.reporting import Standing


def command(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="One run's folder, or several to compare.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="[default: RUN/report.html; for several runs, ./report.html]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML file on one run or several."""
    from aerbench.api.reporting import report
    from aerbench.report.run_text import show_run
    from aerbench.report.terminal import say

    found = report(runs, out)
    if as_json:
        print_json(found)
        return
    show_run(found.arms, found.episodes, found.verdicts)
    if not found.verdicts:
        say(found.headline, "bold")
    for standing in (standing for board in found.leaderboards for standing in board):
        if caveats := _caveats(standing):
            say(f"{standing.arm}: {', '.join(caveats)}.")
    say(f"The report is {found.report}")


def _caveats(standing: "Standing") -> list[str]:
    caveats = {
        "instrument check": standing.instrument_check,
        f"{standing.unscored:,} without a score": standing.unscored,
        f"{standing.not_run:,} not run": standing.not_run,
        "spent secret" if standing.secret_spent else "repeatable tasks": standing.repeatable,
    }
    return [text for text, applies in caveats.items() if applies]
