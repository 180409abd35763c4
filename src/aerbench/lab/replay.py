"""Checks an episode against its ledger. It never calls a model or repeats a shell command."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from aerbench.core.conditions import Conditions
from aerbench.core.files import read_tree
from aerbench.core.ledger import NEXT_EPISODE, BrokenLedger, Event, read_ledger
from aerbench.core.playback import play_back
from aerbench.core.scores import Record
from aerbench.core.snapshots import SNAPSHOT, Snapshot
from aerbench.core.task import SUBMISSION, Task
from aerbench.lab.job import Episode
from aerbench.lab.ledger_shapes import require_sound
from aerbench.lab.presenting import could_be_presented, presented
from aerbench.lab.records import EPISODES, LEDGER
from aerbench.lab.run_folder import task_folder
from aerbench.suites import suite_named
from aerbench.transforms import transform_of


def replay_episode(run: Path, episode: Episode) -> str | None:
    """The first difference, if there is one."""
    folder = run / EPISODES / episode.id
    if episode.scores is None:
        return None
    if not ((folder / LEDGER).is_file() and (folder / SUBMISSION).is_dir()):
        return f"episode {episode.id}: its ledger or its submission is missing"
    try:
        difference = _difference(staged_task(run, episode), folder, episode, run.resolve())
    except BrokenLedger as error:
        return str(error)
    return difference and f"episode {episode.id}: {difference}"


def staged_task(run: Path, episode: Episode) -> Task:
    """As the episode met it. Raises BrokenLedger for a ledger that no episode of this task could have left."""
    task, ledger = Task.load(task_folder(run, episode.task)), run / EPISODES / episode.id / LEDGER
    kinds, start = require_sound(ledger), next(read_ledger(ledger))
    task = suite_named(task.card.suite).staged(task, Conditions(**start.get("conditions", {})))
    if episode.scores and not (kinds["end"] and kinds[NEXT_EPISODE] + 1 == task.card.episodes):
        raise BrokenLedger(f"{ledger} was cut short or written anew.")
    if not could_be_presented(task, start["transforms"], start.get("surfaces", {})):
        raise BrokenLedger(f"{ledger}, line 1: no transform gives these `surfaces`. The ledger was changed.")
    return presented(task, start["transforms"], start.get("surfaces", {}))


def stored_record(task: Task, folder: Path) -> Record:
    """Of the episode in this folder."""
    start = next(read_ledger(folder / LEDGER), {})
    transform = transform_of(task, start.get("transforms", ()))
    return Record(read_tree(folder / SUBMISSION, task.card.room), folder / LEDGER, transform=transform)


def _difference(task: Task, folder: Path, episode: Episode, run: Path) -> str | None:
    suite = suite_named(task.card.suite)
    record = stored_record(task, folder)
    last: Event = {}
    with closing(record.transform.wrap(suite.open(task, episode.trial))) as environment:
        for last in read_ledger(folder / LEDGER):
            if last["kind"] == "start" and (last["task"], last["arm"]) != (episode.task, episode.arm):
                return "its ledger is that of another task or arm"
            if last["kind"] == SNAPSHOT:
                Snapshot.of(last).files(folder / LEDGER)
            if number := play_back(environment, [last]):
                return f"action {number} now gives another result"
    if last["hash"] != episode.ledger_hash:
        return "its ledger was cut short or written anew"
    if (last["outcome"], last["spent"]) != (episode.outcome, episode.spent and vars(episode.spent)):
        return "its outcome or costs are not those in its ledger"
    if record.submission.hashes() != last["submission"]:
        return "its submission is not what was handed in"
    scores = suite.grade(task, record, hidden=(run,))
    # Problems name links and the like, which were never stored.
    if episode.scores and replace(scores, problems=episode.scores.problems) != episode.scores:
        return (
            f"it was scored {episode.scores.score}, and grading it again gives {scores.score} or other parts"
        )
    return None
