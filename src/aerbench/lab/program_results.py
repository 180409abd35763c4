"""Writes a run's results on forged tasks where `programbench info RUN` finds them."""

from collections.abc import Sequence
from pathlib import Path

from aerbench.core.files import write_tree
from aerbench.lab.job import Episode
from aerbench.suites.programs.programbench.results import result_files


def write_program_results(run: Path, episodes: Sequence[Episode], *, is_one_each: bool) -> None:
    """Its layout has one result for each name, so where a task has several episodes each adds its own id."""
    for episode in episodes:
        if episode.scores and episode.scores.tests:
            name = episode.task if is_one_each else f"{episode.task}.{episode.id}"
            write_tree(run, result_files(name, episode.scores))
