"""`aer play` and `aer mcp`."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from aerbench.adapters.visit import Visit
from aerbench.api.reporting import REPORT, make_report
from aerbench.api.studying import check_plan
from aerbench.core.errors import InputError
from aerbench.lab.derived_files import bring_up_to_date
from aerbench.lab.job import Episode
from aerbench.lab.records import read_run
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.runner import Plan


@dataclass(frozen=True)
class Visited:
    folder: Path
    report: Path | None
    """None until an episode has ended."""
    episode: Episode | None
    """The one that ended in this visit."""
    paused: bool
    left: int
    """The run's episodes that have no score yet."""


def visit(plan: Plan, out: str | PathLike[str], host: Callable[[Visit], None]) -> Visited:
    """`host` is given the first episode that has no score, and plays, pauses or ignores it."""
    check_plan(plan)
    run = RunFolder(Path(out))

    def write_up() -> None:
        """Before the guest hears of its grade, since an MCP client may end the server at once."""
        bring_up_to_date(read_run(run.path))
        make_report([run.path])

    with run.locked():
        with closing(Visit(plan, run, write_up)) as visit:
            if visit.job is None:
                raise InputError(f"every episode of {out} has its score. Choose another folder for --out.")
            host(visit)
        record, episode = read_run(run.path), visit.guest.episode if visit.guest else None
    return Visited(
        folder=run.path,
        report=run.path / REPORT if record.episodes else None,
        episode=episode,
        paused=visit.guest is not None and episode is None,
        left=plan.study.size - sum(bool(each.scores) for each in record.episodes),
    )
