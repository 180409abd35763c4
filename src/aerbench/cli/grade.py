from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from aerbench.cli.options import AsJson, print_json


def command(
    task: Annotated[
        Path, Argument(metavar="TASK", help="A task's folder: ours, or in ProgramBench's layout.")
    ],
    submission: Annotated[
        Path, Argument(metavar="SUBMISSION", help="The folder, or .tar.gz, that was handed in.")
    ],
    results: Annotated[
        Path | None, Option(metavar="DIR", help="Gets each test's result, for `programbench info`.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Grade a submission by running it."""
    from aerbench.api.grading import grade

    scores = grade(task, submission, results=results)
    if as_json:
        print_json(scores)
    else:
        from aerbench.report.terminal import show_scores

        show_scores(scores)
