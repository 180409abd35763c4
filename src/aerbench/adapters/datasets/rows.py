"""The rows of each table. Nothing private is in one, unless its run is revealed."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from aerbench.adapters.datasets.transcripts import rebuilt, recorded
from aerbench.core.budget import Budget, Spent
from aerbench.core.files import Files
from aerbench.core.ledger import read_ledger, store_output, to_json
from aerbench.core.stored import FORMAT
from aerbench.core.suite_options import SUITE_OPTIONS
from aerbench.core.task import BRIEF, Task
from aerbench.lab.job import Episode
from aerbench.lab.records import CARD, EPISODES, EXPLANATIONS, LEDGER, REVEALED, RunRecord
from aerbench.lab.replay import staged_task
from aerbench.lab.run_folder import task_folder
from aerbench.lab.study import Arm
from aerbench.transforms import transform_of

Row = dict[str, Any]
Table = Iterator[tuple[str, Row]]
"""Each row, after the name of its table."""


def task_row(task: Task, *, whole: bool) -> Row:
    card, settings = task.card, task.card.settings
    options = {name: value for name, value in settings.options if not SUITE_OPTIONS[name].is_path}
    return {
        "format": FORMAT,
        "task": card.id,
        "suite": card.suite,
        "level": settings.level,
        "scale": settings.scale,
        "options": to_json(options).decode(),
        "budget": asdict(card.budget),
        "brief": task.public[BRIEF].decode(),
        "public": _files(task.public),
        "private": _files(task.private) if whole else None,
    }


def episode_rows(record: RunRecord, run: str) -> Table:
    arms = {arm.name: arm for arm in record.card.study.arms}
    whole = record.is_revealed
    for episode in record.episodes:
        arm, folder = arms[episode.arm], record.folder / EPISODES / episode.id
        shared = {
            "format": FORMAT,
            "run": run,
            "episode": episode.id,
            "task": episode.task,
            "arm": episode.arm,
            "model": arm.model and arm.model.name,
            "trial": episode.trial,
            "outcome": episode.outcome,
            "score": episode.scores and episode.scores.score,
            "isolated": episode.isolated,
            "instrument_check": arm.is_control,
        }
        yield "results", shared | _result(episode)
        if not (folder / LEDGER).is_file():
            continue
        for transcript in _transcripts(record, episode, arm):
            yield "transcripts", shared | transcript
        if whole:
            yield "episodes", {"format": FORMAT, "run": run, "episode": episode.id, "files": _folder(folder)}
    if whole:
        secret = record.folder / REVEALED / "secret"
        yield (
            "runs",
            {
                "format": FORMAT,
                "run": run,
                "secret": secret.read_bytes().decode(errors="backslashreplace") if secret.is_file() else None,
                "card": (record.folder / CARD).read_text(),
                "explanations": _folder(record.folder / REVEALED / EXPLANATIONS),
            },
        )


def _result(episode: Episode) -> Row:
    scores = episode.scores
    return {
        "solved": scores and scores.solved,
        "scores": dict(scores.scores if scores else {}),
        "measures": dict(scores.measures if scores else {}),
        **(asdict(episode.spent) if episode.spent else dict.fromkeys(asdict(Spent()))),
        "problems": list(scores.problems) if scores else [],
        "error": episode.error,
        "sandbox": episode.sandbox,
        "ledger_hash": episode.ledger_hash,
    }


def _transcripts(record: RunRecord, episode: Episode, arm: Arm) -> Iterator[Row]:
    ledger = record.folder / EPISODES / episode.id / LEDGER
    is_rebuilt = arm.guest is not None and not (episode.spent and episode.spent.tokens)
    parts = (
        rebuilt(read_ledger(ledger), _briefs(record, episode))
        if is_rebuilt
        else recorded(read_ledger(ledger))
    )
    for number, part in enumerate(parts):
        tools = part.tools and to_json(part.tools).decode()
        yield {"part": number, "rebuilt": is_rebuilt, "messages": part.messages, "tools": tools or None}


def _briefs(record: RunRecord, episode: Episode) -> Iterator[str]:
    if task_folder(record.folder, episode.task).is_dir():
        task, start = (
            staged_task(record.folder, episode),
            next(read_ledger(record.folder / EPISODES / episode.id / LEDGER)),
        )
        transform = transform_of(task, start["transforms"])
        for number in range(task.card.episodes):
            yield transform.brief(task.brief(Budget(**start["budget"]), number))


def _folder(folder: Path) -> list[Row]:
    found = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink())
    return _files({str(path.relative_to(folder)): path.read_bytes() for path in found})


def _files(files: Files) -> list[Row]:
    rows = []
    for path, data in sorted(files.items()):
        text = store_output(data)
        name = path.encode(errors="backslashreplace").decode()
        rows.append(
            {
                "path": name,
                **({"text": text, "base64": None} if isinstance(text, str) else {"text": None, **text}),
            }
        )
    return rows
