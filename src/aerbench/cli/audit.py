from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from aerbench.cli.flag_groups import Options, with_flag_groups
from aerbench.cli.options import AsJson, Jobs, Secret, print_json
from aerbench.core.errors import InputError


@with_flag_groups
def command(
    suites: Annotated[
        list[str] | None,
        Argument(metavar="[SUITE]...", help="From `aer list`, plug-ins too.  [default: all]"),
    ] = None,
    *,
    quick: Annotated[bool, Option("--quick", help="Only the lowest level.")] = False,
    count: Annotated[
        int | None,
        Option(metavar="N", help="Tasks at each level.  [default: a few at the lowest, one above]"),
    ] = None,
    card: Annotated[
        Path | None, Option(metavar="FILE", help="Writes the benchmark's card, in Markdown.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keeps the tasks and the runs.")] = None,
    secret: Secret = None,
    options: Options,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Check, on fresh tasks and on this machine, that a suite's scores can be believed."""
    from aerbench.api.auditing import audit
    from aerbench.core.files import write_durably
    from aerbench.report.audit_text import render_card, show_audit
    from aerbench.report.terminal import progress_bar

    if card and (card.suffix.lower() != ".md" or not card.absolute().parent.is_dir() or card.is_dir()):
        raise InputError(f"--card needs a .md file in a folder that exists, which {card} isn't.")
    progress = partial(progress_bar, passing=True)
    found = audit(
        *suites or (),
        quick=quick,
        count=count,
        secret=secret,
        out=out,
        jobs=jobs,
        progress=progress,
        **options,
    )
    if card:
        write_durably(card, render_card(found))
    if as_json:
        print_json(found)
    else:
        show_audit(found.checks)
    raise Exit(0 if found.passed else 1)
