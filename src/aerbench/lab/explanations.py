"""Sets each scored episode beside the truth, for a run that is being revealed."""

from functools import partial
from pathlib import Path

from aerbench.core import stored
from aerbench.core.machine import cores
from aerbench.lab.job import Episode
from aerbench.lab.pool import Threads
from aerbench.lab.progress import Progress
from aerbench.lab.records import EPISODES, RunRecord
from aerbench.lab.replay import staged_task, stored_record
from aerbench.suites import suite_named


def write_explanations(record: RunRecord, into: Path, progress: Progress) -> None:
    scored = [episode for episode in record.episodes if episode.scores]
    into.mkdir(parents=True)
    written = Threads(cores()).map(partial(_write, record.folder, into), scored)
    list(progress(written, len(scored), "Explaining episodes"))


def _write(run: Path, into: Path, episode: Episode) -> None:
    task, folder = staged_task(run, episode), run / EPISODES / episode.id
    record = stored_record(task, folder)
    explanation = suite_named(task.card.suite).explain(task, record, hidden=(run.resolve(),))
    (into / f"{folder.name}.json").write_bytes(stored.dump(explanation))
