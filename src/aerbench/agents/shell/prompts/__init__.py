"""What the shell agent says to its model."""

from functools import cache
from importlib.resources import files


def prompt(name: str, **fields: object) -> str:
    return _template(name).format(**fields)


@cache
def _template(name: str) -> str:
    return files(__name__).joinpath(f"{name}.txt").read_text("utf-8").strip()
