import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from aerbench.cli.options import AsJson, Secret, print_json
from aerbench.core.errors import InputError
from aerbench.core.text import printable

if TYPE_CHECKING:
    from aerbench.lab.forge.work import Terms

Model = Annotated[
    str | None, Option(metavar="PROVIDER/NAME", help="Also writes tests, judges, repairs and tries to cheat.")
]
BaseUrl = Annotated[
    str | None, Option(metavar="URL", help="The provider's address, or a compatible server's.")
]
Rounds = Annotated[
    int, Option(min=0, metavar="N", help="Repairs in a stage before the task waits for review.")
]
Criteria = Annotated[
    Path | None, Option(metavar="FILE", help="Saved criteria.  [default: ~/.config/aerbench/criteria.yaml]")
]


def terms_of(
    model: str | None, base_url: str | None, rounds: int, criteria: Path | None, solver_runs: int = 0
) -> "Terms":
    from aerbench.core.model import ModelSpec
    from aerbench.lab.forge.work import Terms

    if base_url and not model:
        raise InputError("--base-url was given, and no model. Add --model PROVIDER/NAME.")
    return Terms(
        rounds=rounds,
        model=ModelSpec(model, base_url) if model else None,
        solver_runs=solver_runs,
        criteria=criteria,
        tell=lambda text: print(printable(text), file=sys.stderr),
    )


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
    base_url: BaseUrl = None,
    solver_runs: Annotated[int, Option(min=0, metavar="N", help="Episodes that measure its difficulty.")] = 0,
    rounds: Rounds = 3,
    criteria: Criteria = None,
    as_json: AsJson = False,
) -> None:
    """Make a vetted task of a command-line program's repository."""
    from aerbench.api.forging import forge
    from aerbench.report.forge_text import show_card

    terms = terms_of(model, base_url, rounds, criteria, solver_runs)
    card = forge(source, out=out, mutate=mutate, secret=secret, config=config, terms=terms)
    if as_json:
        print_json(card)
    else:
        show_card(card, out)
    raise Exit(not card.accepted)
