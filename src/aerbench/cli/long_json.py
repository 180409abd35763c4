"""`--json` for a result that lists episodes, of which there may be millions."""

import json
import sys
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any


def print_long_json(result: Any) -> None:
    """What `print_json` prints, with only one of the `episodes` in memory at a time."""
    write = sys.stdout.write
    for place, field in enumerate(fields(result)):
        write(f'{", " if place else "{"}"{field.name}": ')
        if field.name == "episodes":
            write("[")
            for number, episode in enumerate(result.episodes):
                write(", " * bool(number) + _json(episode))
            write("]")
        else:
            write(_json(getattr(result, field.name)))
    write("}\n")


def _json(value: object) -> str:
    def plain(part: Any) -> object:
        return str(part) if isinstance(part, Path) else asdict(part)

    return json.dumps(value, default=plain, allow_nan=False)
