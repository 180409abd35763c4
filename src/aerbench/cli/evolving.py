"""What `aer evolve` and `aer challenge` share."""

import sys
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from aerbench.cli.launch import RESUME, telling_how_to_resume
from aerbench.cli.options import print_json
from aerbench.core.errors import BenchError, InputError

if TYPE_CHECKING:
    from aerbench.core.model import ModelSpec
    from aerbench.lab.evolution.driving import Attempt
    from aerbench.lab.evolution.terms import BySplit

Out = Annotated[
    Path | None, Option(metavar="DIR", help="A new folder, or the one to resume.  [default: under runs/]")
]
Tasks = Annotated[
    str | None, Option(metavar="SUITE_OR_DIR", help="[default: syn-ledger; with --questions, documents]")
]
Model = Annotated[
    str | None, Option(metavar="PROVIDER/NAME", help="The fixed model.  [default: scripted/careful]")
]
Role = Annotated[
    str | None, Option(metavar="PROVIDER/NAME", help="A model in that role.  [default: a search]")
]
RoleUrl = Annotated[
    str | None, Option(metavar="URL", help="The address of the proposer's and challenger's model.")
]
Eta = Annotated[
    float | None,
    Option(
        metavar="X", help="The least gain that a transform must destroy.  [default: 0.05; documents 0.075]"
    ),
]
Alpha = Annotated[float, Option(metavar="X", help="The chance of any false confirmation.")]
Rule = Annotated[
    Literal["test", "paper"], Option(help="`paper` confirms on the estimate alone, and often wrongly.")
]


def suite_of(tasks: str | None, options: Mapping[str, object]) -> str:
    return tasks or ("documents" if options["questions"] or options["documents"] else "syn-ledger")


def role_models(url: str | None, *names: str | None) -> "list[ModelSpec | None]":
    from aerbench.core.model import ModelSpec

    if url and not any(names):
        raise InputError("--role-url was given, and no model for a role. Name one, or leave it out.")
    return [ModelSpec(name, url) if name else None for name in names]


def by_split(text: str, flag: str, count: int) -> "BySplit":
    """Four numbers; or two, for discovery and confirmation; or one for all."""
    from aerbench.lab.evolution.terms import BySplit

    words = text.replace(",", " ").split()
    if len(words) not in (1, count) or not all(word.isdecimal() and len(word) < 10 for word in words):
        raise InputError(
            f"{flag} takes {count} whole numbers with commas between them, or one for all. See --help."
        )
    numbers = [int(word) for word in words] * (count // len(words))
    return BySplit(*numbers) if count == 4 else BySplit(1, numbers[0], numbers[1], 1)


def launch(attempt: "Attempt", out: Path | None, *, as_json: bool) -> None:
    from aerbench.api.evolving import carry_through, usual_folder
    from aerbench.api.reporting import REPORT
    from aerbench.core.errors import ProviderError, RunStopped
    from aerbench.lab.evolution.splits import shortfalls
    from aerbench.report.evolution_text import show_result
    from aerbench.report.terminal import progress_bar, say

    out = out or usual_folder(attempt)
    for shortfall in shortfalls(attempt.terms) if attempt.terms.is_paid else ():
        print(f"aer: {shortfall}", file=sys.stderr)
    try:
        with telling_how_to_resume():
            result = carry_through(attempt, out, partial(progress_bar, passing=True))
    except (BenchError, ProviderError, RunStopped) as error:
        raise BenchError(f"{error} {RESUME}") from None
    if as_json:
        print_json({"folder": out, "report": out / REPORT, **asdict(result)})
        return
    show_result(result)
    for outcome in result.outcomes[:1]:
        say(f"The harness is {out / 'harnesses' / outcome.method}")
    say(f"The report is {out / REPORT}")
