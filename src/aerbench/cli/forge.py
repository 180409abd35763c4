import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from aerbench.cli.flag_groups import Decoding, model_of, with_flag_groups
from aerbench.cli.launch import telling_how_to_resume
from aerbench.cli.options import AsJson, Secret, print_json
from aerbench.core.text import printable

if TYPE_CHECKING:
    from aerbench.lab.forge.work import Terms

Model = Annotated[
    str | None, Option(metavar="PROVIDER/NAME", help="Also writes tests, judges, repairs and tries to cheat.")
]
Rounds = Annotated[
    int, Option(min=0, metavar="N", help="Repairs in a stage before the task waits for review.")
]
Criteria = Annotated[
    Path | None, Option(metavar="FILE", help="Saved criteria.  [default: ~/.config/aerbench/criteria.yaml]")
]


def terms_of(
    model: str | None, decoding: Decoding, rounds: int, criteria: Path | None, solver_runs: int = 0
) -> "Terms":
    from aerbench.lab.forge.work import Terms

    return Terms(
        rounds=rounds,
        model=model_of(model, decoding),
        solver_runs=solver_runs,
        criteria=criteria,
        tell=lambda text: print(printable(text), file=sys.stderr),
    )


@with_flag_groups
def command(
    source: Annotated[
        str,
        Argument(metavar="SOURCE", help="A folder, a git address, `example`, or a forged task to mutate."),
    ],
    *,
    out: Annotated[Path, Option(metavar="TASK", help="A new folder, or the one to resume.")],
    mutate: Annotated[
        bool, Option("--mutate", help="Changes a C program, so that reciting it earns 0.")
    ] = False,
    secret: Secret = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="In place of the source's own forge.yaml.")
    ] = None,
    model: Model = None,
    decoding: Decoding,
    solver_runs: Annotated[int, Option(min=0, metavar="N", help="Episodes that measure its difficulty.")] = 0,
    rounds: Rounds = 3,
    criteria: Criteria = None,
    as_json: AsJson = False,
) -> None:
    """Make a vetted task of a command-line program's repository."""
    from aerbench.api.forging import forge
    from aerbench.report.forge_text import show_card

    terms = terms_of(model, decoding, rounds, criteria, solver_runs)
    with telling_how_to_resume():
        card = forge(source, out=out, mutate=mutate, secret=secret, config=config, terms=terms)
    if as_json:
        print_json(card)
    else:
        show_card(card, out)
    raise Exit(not card.accepted)
