"""`aer reveal`."""

import shutil
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from aerbench.api.reporting import REPORT, write_report
from aerbench.core.errors import InputError
from aerbench.core.files import sync_tree
from aerbench.core.keys import Key
from aerbench.lab.derived_files import bring_up_to_date
from aerbench.lab.explanations import write_explanations
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.records import EXPLANATIONS, REVEALED, RunRecord, read_run, read_run_card
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.spent_secrets import mark_spent
from aerbench.lab.stopping import EarlyStop
from aerbench.report.html.findings import find


@dataclass(frozen=True)
class Revealed:
    folder: Path
    secret: str | None
    report: Path
    without_score: int
    """Episodes of the study that failed or never ran, and now never will."""


def reveal(run: str | PathLike[str], *, unfinished: bool = False, progress: Progress = unseen) -> Revealed:
    """Closes a run and publishes its secret and its tasks, so that anybody can make and grade them again."""
    card, folder = read_run_card(Path(run)), RunFolder(Path(run))
    if not folder.tasks.is_dir():
        raise InputError(
            f"{run} has no private/tasks, so there is nothing to reveal. Reveal the original run."
        )
    with folder.locked():
        secret, fingerprint = folder.secret, card.secret_fingerprint
        if fingerprint != (secret and Key.from_secret(secret).fingerprint):
            raise InputError(
                f"{run}: private/secret is not the secret that the run committed to. Restore it."
            )
        if not (folder.path / REVEALED).exists():
            folder.publish_sealed()
        record = read_run(folder.path)
        without_score = record.planned - sum(bool(episode.scores) for episode in record.episodes)
        if without_score and not (unfinished or record.is_revealed or _stopped_early(record)):
            raise InputError(
                f"{without_score:,} of the episodes of {run} have no score, and a revealed run can't be resumed. "
                "Give its command again to finish it, or add --unfinished."
            )
        if fingerprint:
            mark_spent(fingerprint)
        if not record.is_revealed:
            _publish(folder, record, progress)
        bring_up_to_date(record)
        write_report(find([record]), folder.path / REPORT)
    return Revealed(folder.path / REVEALED, secret, folder.path / REPORT, without_score)


def _stopped_early(record: RunRecord) -> bool:
    stop = EarlyStop(record.card.study, lambda: record)
    for episode in record.episodes:
        stop.count(episode)
    stop.look()
    return stop.is_decided


def _publish(folder: RunFolder, record: RunRecord, progress: Progress) -> None:
    draft = folder.private / REVEALED
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(folder.tasks, draft / "tasks", ignore=shutil.ignore_patterns(".*"))
    for half in draft.glob("tasks/*/private"):
        shutil.copymode(half.parent, half)
    if folder.secret is not None:
        shutil.copy(folder.private / "secret", draft)
    write_explanations(record, draft / EXPLANATIONS, progress)
    sync_tree(draft)
    draft.rename(folder.path / REVEALED)
