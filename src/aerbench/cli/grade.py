from pathlib import Path
from typing import Annotated

from typer import Argument

from aerbench.cli.options import AsJson, print_json


def command(
    task: Annotated[Path, Argument(metavar="TASK", help="A task's folder, from `aer generate`.")],
    submission: Annotated[Path, Argument(metavar="SUBMISSION", help="The folder that an agent handed in.")],
    as_json: AsJson = False,
) -> None:
    """Grade a submission by running it."""
    from aerbench.api.grading import grade

    scores = grade(task, submission)
    if as_json:
        print_json(scores)
    else:
        from aerbench.report.terminal import show_scores

        show_scores(scores)
