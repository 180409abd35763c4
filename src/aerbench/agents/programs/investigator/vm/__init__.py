"""The inquiry into a machine that runs programs on a saved state."""

from functools import partial
from pathlib import Path

from ..target import Target
from .bench import run_machine
from .inquiry import investigate
from .submission import draft, hand_in

_FIRST_SAMPLE = Path("samples/fibonacci.bin")


def main() -> None:
    target, folder = Target(run_machine), Path("submission")
    findings = investigate(target, _FIRST_SAMPLE.read_bytes(), partial(draft, folder=folder))
    hand_in(findings, target.actions, folder)
