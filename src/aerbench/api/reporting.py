"""`aer report`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.files import write_durably
from aerbench.lab.job import Episode
from aerbench.lab.ladder.analysis import Runtimes
from aerbench.lab.packed import kept
from aerbench.lab.predictions import Judged
from aerbench.lab.records import read_run
from aerbench.lab.summary import ArmSummary
from aerbench.lab.verdicts import Verdict
from aerbench.report.html.findings import Findings, find
from aerbench.report.html.headline import headline
from aerbench.report.html.leaderboard import Place, leaderboards
from aerbench.report.html.page import render
from aerbench.report.research import Research, research
from aerbench.report.returns import ReturnCurve, return_curves

REPORT = "report.html"


@dataclass(frozen=True)
class Standing:
    arm: str
    rank: int | None
    conditions: Mapping[str, str]
    instrument_check: bool
    unscored: int
    not_run: int
    repeatable: bool
    secret_spent: bool


@dataclass(frozen=True)
class Report:
    report: Path
    headline: str
    leaderboards: Sequence[Sequence[Standing]]
    """One for each set of like conditions."""
    arms: Sequence[ArmSummary]
    verdicts: Sequence[Verdict]
    predictions: Sequence[Judged]
    runtimes: Runtimes
    research: Research
    return_curves: Sequence[ReturnCurve]
    episodes: Sequence[Episode]


def write_report(findings: Findings, path: Path) -> None:
    write_durably(path, render(findings))


def make_report(runs: Sequence[str | PathLike[str]], out: str | PathLike[str] | None = None) -> Report:
    """Writes one report on the runs: by default in the run's folder or, for several, in the current one."""
    folders = list({Path(run).resolve(): Path(run) for run in runs}.values())
    if not folders:
        raise InputError("there is no run to report on. Name a folder that `aer run` or `aer study` made.")
    default = folders[0] / REPORT if len(folders) == 1 else Path(REPORT)
    path = default if out is None else _checked(Path(out))
    findings = find([read_run(folder) for folder in folders])
    path.parent.mkdir(parents=True, exist_ok=True)
    write_report(findings, path)
    entrants = findings.entrants.values()
    return Report(
        report=path,
        headline=headline(findings).sentence,
        leaderboards=[[_standing(place) for place in board] for board in leaderboards(findings)],
        arms=[entrant.summary for entrant in entrants],
        verdicts=findings.verdicts,
        predictions=findings.predictions,
        runtimes=findings.runtimes,
        research=research([entrant.arm for entrant in entrants]),
        return_curves=return_curves([entrant.arm for entrant in entrants]),
        episodes=kept(episode for entrant in entrants for episode in entrant.arm.episodes),
    )


def _checked(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / REPORT}.")
    if path.exists() and not (path.is_file() and path.suffix.lower() in (".html", ".htm")):
        raise InputError(f"{path} exists and is not an HTML file, so it won't be replaced. Name another.")
    return path


def _standing(place: Place) -> Standing:
    entrant = place.entrant
    return Standing(
        arm=entrant.name,
        rank=place.rank,
        conditions=entrant.arm.conditions,
        instrument_check=entrant.arm.is_control,
        unscored=entrant.unscored,
        not_run=entrant.not_run,
        repeatable=entrant.run.card.repeatable,
        secret_spent=entrant.run.card.secret_spent,
    )
