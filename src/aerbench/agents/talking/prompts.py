"""Prompts, which are text files in an agent's own package."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class Prompts:
    package: str

    def __call__(self, name: str, /, **fields: object) -> str:
        return _template(self.package, name).format(**fields)


@cache
def _template(package: str, name: str) -> str:
    return files(package).joinpath(f"{name}.txt").read_text("utf-8").strip()


prompt = Prompts(__package__)
