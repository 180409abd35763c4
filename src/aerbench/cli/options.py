"""Options that several commands share."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print one JSON object on stdout.")]
Secret = Annotated[
    str | None,
    Option(metavar="TEXT", help="Makes the same tasks again. By default a fresh 256-bit secret is drawn."),
]
Base = Annotated[bool, Option("--base", help="The unmutated program, as the manual describes it.")]
Scale = Annotated[int, Option(metavar="K", help="Multiplies the fields and rules, from 1 to 10.")]
Jobs = Annotated[
    int | None, Option(metavar="N", help="How many to work on at once.  [default: the cores; 8 with a model]")
]


def print_json(value: object) -> None:
    def plain(part: Any) -> object:
        return str(part) if isinstance(part, Path) else asdict(part)

    print(json.dumps(value, default=plain, allow_nan=False))
