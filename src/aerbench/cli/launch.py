"""What `aer run` and `aer study` do once they have a plan."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from aerbench.cli.long_json import print_long_json
from aerbench.cli.options import print_json
from aerbench.core.errors import BenchError, InputError

if TYPE_CHECKING:
    from aerbench.api.studying import Forecast
    from aerbench.lab.runner import Plan

DryRun = Annotated[bool, Option("--dry-run", help="Print the size of the run, and start nothing.")]
MaxRunCost = Annotated[float | None, Option(metavar="DOLLARS", help="Model cost for the whole run.")]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Runs on the workers of this Dask scheduler. A scheduler file will do."),
]
RESUME = "What has finished is kept. Give the same command again to resume."


@contextmanager
def telling_how_to_resume() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        print(f"aer: stopped. {RESUME}", file=sys.stderr)
        raise


def launch(plan: "Plan", out: Path | None, *, dry_run: bool, as_json: bool) -> None:
    from aerbench.api.studying import carry_out, forecast
    from aerbench.report.ladder_text import show_runtimes
    from aerbench.report.run_text import show_predictions, show_run
    from aerbench.report.terminal import progress_bar, say

    if dry_run:
        (print_json if as_json else _show_forecast)(forecast(plan))
        return
    if out is None:
        raise InputError("Missing option '--out'. Name a folder for the results.")
    try:
        with telling_how_to_resume():
            done = carry_out(plan, out, progress_bar)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise BenchError(f"the disk is full. Make room. {RESUME}") from None
    if as_json:
        print_long_json(done)
    else:
        if all(arm.instrument_check for arm in done.arms):
            say(f"{plan.study.name}: instrument check", "bold")
        show_run(done.arms, done.episodes, done.verdicts)
        show_predictions(done.predictions)
        show_runtimes(done.runtimes)
        if done.decided_early:
            say("The study stopped early: its comparisons were decided.")
        if done.repeatable:
            seen = (
                "their secret has been revealed"
                if done.secret_spent
                else "somebody may have seen them before"
            )
            say(f"These tasks are repeatable, and {seen}.")
        say(f"The report is {done.report}, and the table {done.folder / 'results.csv'}")
    if not done.complete:
        print(f"aer: {done.stopped or 'some episodes have no score.'} {RESUME}", file=sys.stderr)
        raise Exit(1)


def _show_forecast(found: "Forecast") -> None:
    from aerbench.core.text import counted
    from aerbench.report.terminal import say

    grid = counted(len(found.arms), "arm"), counted(found.tasks, "task"), counted(found.trials, "trial")
    dollars = "" if found.cost_ceiling is None else f" and ${found.cost_ceiling:,.2f}"
    say(f"{counted(found.episodes, 'episode')}: {' x '.join(grid)}.")
    say(f"Arms: {', '.join(found.arms)}")
    if found.expected_tokens:
        priced = (
            "" if found.expected_cost is None else f", or ${found.expected_cost:,.0f} as input with no cache"
        )
        say(f"Expect about {found.expected_tokens:,} tokens{priced}, going by the scripted model.")
    say(f"At most {found.token_ceiling:,} tokens{dollars}, plus the last call of each episode.")
    if found.smallest_effect < 1:
        say(f"The smallest difference found 8 times in 10, at a variance of 1/9: {found.smallest_effect:.3f}")
    else:
        say("These are too few tasks to show any difference between arms.")
    say("Tasks needed: " + ", ".join(f"{n:,} to find {size:g}" for size, n in found.tasks_needed.items()))
