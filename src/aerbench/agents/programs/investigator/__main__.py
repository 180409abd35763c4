"""Investigates the workspace's target and hands in what it found."""

from pathlib import Path

from .inquiry import investigate
from .submission import hand_in
from .target import Target, run_program


def main() -> None:
    target = Target(run_program)
    hand_in(investigate(target), target.actions, Path("submission"))


if __name__ == "__main__":
    main()
