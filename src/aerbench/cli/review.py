from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from aerbench.cli.flag_groups import Decoding, with_flag_groups
from aerbench.cli.forge import Criteria, Model, Rounds, terms_of
from aerbench.cli.options import AsJson, print_json
from aerbench.core.errors import InputError


@with_flag_groups
def command(
    task: Annotated[Path, Argument(metavar="TASK", help="A folder from `aer forge`.")],
    *,
    approve: Annotated[
        bool,
        Option("--approve", help="Takes in your changes to forge/desk, waives what is no gate, and goes on."),
    ] = False,
    reject: Annotated[str | None, Option(metavar="REASON", help="Gives the task up.")] = None,
    instruct: Annotated[
        str | None, Option(metavar="TEXT", help="Tells the doctor what to do. Needs --model.")
    ] = None,
    criterion: Annotated[
        str | None, Option(metavar="TEXT", help="Saves a criterion for later judges.")
    ] = None,
    contains: Annotated[
        str | None, Option(metavar="TEXT", help="With --criterion: whatever holds this text breaks it.")
    ] = None,
    stage: Annotated[
        str | None, Option(metavar="NAME", help="The criterion's.  [default: the task's]")
    ] = None,
    model: Model = None,
    decoding: Decoding,
    rounds: Rounds = 3,
    criteria: Criteria = None,
    as_json: AsJson = False,
) -> None:
    """Show what the forge found and did, and decide on a task that waits."""
    from aerbench.api.forging import add_criterion, review
    from aerbench.report.forge_text import show_card, show_review

    terms = terms_of(model, decoding, rounds, criteria)
    if criterion is not None:
        saved = add_criterion(
            criterion, stage=stage or review(task).card.stage, contains=contains, criteria=criteria
        )
        terms.tell(f"The criterion is in {saved}")
    elif contains is not None or stage is not None:
        raise InputError("--contains and --stage belong to a criterion. Add --criterion TEXT.")
    found = review(task, approve=approve, reject=reject, instruct=instruct, terms=terms)
    if as_json:
        print_json(found)
    else:
        show_review(found.history, found.artefacts)
        show_card(found.card, task)
    raise Exit((approve or instruct is not None) and not found.card.accepted)
