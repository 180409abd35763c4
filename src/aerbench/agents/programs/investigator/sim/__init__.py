"""The inquiry into a game that is played on a save file."""

from pathlib import Path

from ..target import Target, run_program
from .inquiry import investigate
from .submission import hand_in


def main() -> None:
    target = Target(run_program)
    hand_in(investigate(target), target.actions, Path("submission"))
