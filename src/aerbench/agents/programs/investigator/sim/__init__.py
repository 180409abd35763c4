"""The inquiry into a game that is played on a save file."""

from functools import partial
from pathlib import Path

from ..target import Target, run_program
from .inquiry import investigate
from .submission import draft, hand_in


def main() -> None:
    target, folder = Target(run_program), Path("submission")
    hand_in(investigate(target, partial(draft, folder=folder)), target, folder)
