"""The inquiry into a packer and unpacker."""

from pathlib import Path

from ..target import Target
from .experiments import run_archiver
from .inquiry import investigate, read_contract
from .submission import hand_in


def main() -> None:
    target, contract = Target(run_archiver), read_contract(Path("TASK.md").read_text())
    hand_in(investigate(target, contract), target.actions, Path("submission"))
