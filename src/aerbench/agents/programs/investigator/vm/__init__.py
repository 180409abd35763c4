"""The inquiry into a machine that runs programs on a saved state."""

from pathlib import Path

from ..target import Target
from .bench import run_machine
from .inquiry import investigate
from .submission import hand_in

_FIRST_SAMPLE = Path("samples/fibonacci.bin")


def main() -> None:
    target = Target(run_machine)
    hand_in(investigate(target, _FIRST_SAMPLE.read_bytes()), target.actions, Path("submission"))
