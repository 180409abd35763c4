"""Options that several commands share."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from aerbench.core.conditions import Prior, Tools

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
Source = Annotated[
    str, Argument(metavar="SUITE_OR_DIR", help="A suite from `aer list`, or a folder of tasks.")
]
Count = Annotated[int | None, Option(metavar="N", help="How many tasks.  [default: 1, or a folder's]")]
Level = Annotated[int | None, Option(metavar="L", help="How hard, from 0.  [default: 2]")]
Transforms = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Changes how tasks are presented: a name, or a .py file. Repeatable."),
]
ToolProfile = Annotated[
    Tools, Option(case_sensitive=False, help="No shell; Python; also the binary and gdb; also a compiler.")
]
PriorLevel = Annotated[
    Prior, Option(case_sensitive=False, help="Usage only; the manual; also an offset table and an editor.")
]


def print_json(value: object) -> None:
    def plain(part: Any) -> object:
        return str(part) if isinstance(part, Path) else asdict(part)

    print(json.dumps(value, default=plain, allow_nan=False))
