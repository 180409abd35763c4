"""The suites as Inspect's tasks."""

import atexit
import hashlib
import math
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, get_model

from aerbench.adapters.guest import Guest
from aerbench.adapters.inspect.grading import score, shell, with_bash
from aerbench.adapters.inspect.workspace import ENDINGS, NAME, SEATS
from aerbench.adapters.sequence import Split
from aerbench.adapters.settings import stream_of
from aerbench.adapters.stream import Stream
from aerbench.core.task import Card
from aerbench.core.task import Task as OwnTask
from aerbench.lab.job import Job
from aerbench.lab.study import Arm, require_count
from aerbench.suites import SUITES

_USUAL_COUNT = 10
_RETRIES = 8
"""Waiting for a provider is off the clock, and Inspect would otherwise wait for ever."""


def register() -> None:
    for suite in SUITES:
        task(name=suite)(_for_suite(suite))


def _for_suite(suite: str) -> Callable[..., Task]:
    def make(count: int | None = None, **settings: Any) -> Task:
        return _task(suite, count, settings)

    return make


@task
def tasks(folder: str, count: int | None = None, **settings: Any) -> Task:
    """The tasks in a folder, from `aer generate` or `aer forge`."""
    return _task(Path(folder), count, settings)


def _task(source: str | Path, count: int | None, settings: dict[str, Any]) -> Task:
    asked = settings.pop("split", None)
    stream = stream_of(source, settings, taken=("count", "split"))
    split: Split = asked or ("test" if stream.is_endless else "all")
    size = stream.size(split)
    require_count(count := (size or _USUAL_COUNT) if count is None else count)
    rows = stream.rows(min(count, size or count), split=split)
    # Inspect wants every brief at once, and the tasks wait on the disk, so that memory doesn't grow with the count.
    store = tempfile.TemporaryDirectory(prefix="aer-inspect-")
    atexit.register(store.cleanup)
    ENDINGS.append(stream.write_table)
    samples, budgets = [], []
    for row in rows:
        job = stream.job(row)
        made, folder = job.task, job.task.save(Path(store.name))
        key = hashlib.sha256(repr((made.card.id, sorted(settings.items()))).encode()).hexdigest()[:24]
        SEATS[key] = partial(_seat, stream, folder, job.arm, job.place)
        samples.append(Sample(job.brief(0), id=made.card.id, metadata={NAME: key}))
        budgets.append((job.budget, job.staged.card))
    return Task(
        dataset=samples,
        setup=with_bash(),
        solver=shell(),
        scorer=score(),
        sandbox=NAME,
        token_limit=max(_whole(budget.tokens, card) for budget, card in budgets),
        config=GenerateConfig(max_retries=_RETRIES),
        working_limit=max(_whole(budget.seconds, card) for budget, card in budgets),
    )


def _whole(limit: float, card: Card) -> int:
    """For all the episodes of a series."""
    return math.ceil(limit) * (card.episodes if card.handover.budget == "afresh" else 1)


def _seat(stream: Stream, folder: Path, arm: Arm, place: int) -> Guest:
    return stream.seat(Job(OwnTask.load(folder), arm, place=place), "inspect", str(get_model()))
