"""Replays the start of a ledger, and goes on from there differently."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from aerbench.core.budget import Meter, Spent
from aerbench.core.errors import InputError
from aerbench.core.files import Files
from aerbench.core.ledger import NEXT_EPISODE, Event, read_ledger
from aerbench.core.model import Purse, Usage
from aerbench.core.snapshots import SNAPSHOTS
from aerbench.lab.checkpoint import write_checkpoint
from aerbench.lab.job import Job
from aerbench.lab.records import LEDGER
from aerbench.lab.seat import Seat, open_seat, workspace_files


@contextmanager
def fork(
    job: Job,
    source: Path,
    events: int,
    folder: Path,
    carry: Files | None = None,
    *,
    state: object = None,
    purse: Purse | None = None,
) -> Iterator[Seat]:
    """A seat whose environment, budget and ledger are as after the first `events` of the ledger `source`.

    A ledger holds no workspace, so the agent must have used tools alone, and the caller gives any `carry`.
    With `state`, the agent goes on as from a checkpoint that holds it.
    """
    kept = list(islice(read_ledger(source), events))
    _check(job, kept, events)
    with source.open("rb") as file:
        text = b"".join(islice(file, events))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LEDGER).open("xb") as file:
        file.write(text)
    if source.with_name(SNAPSHOTS).is_dir():
        shutil.copytree(source.with_name(SNAPSHOTS), folder / SNAPSHOTS)
    episode = sum(event["kind"] == NEXT_EPISODE for event in kept)
    write_checkpoint(folder, _spent(job, kept), len(text), workspace_files(job, episode, carry or {}), state)
    with open_seat(job, folder, purse) as seat:
        yield seat


def _check(job: Job, kept: Sequence[Event], events: int) -> None:
    kinds = {event["kind"] for event in kept}
    if not 1 <= events == len(kept) or "end" in kinds:
        raise InputError(
            f"a fork can't follow event {events}. Choose one from the first to the last before the end."
        )
    if "shell" in kinds:
        raise InputError(
            "the agent had used its shell by then, which no ledger can repeat. Fork at an earlier event."
        )
    if (kept[0]["task"], tuple(kept[0]["transforms"])) != (job.task.card.id, job.arm.transforms):
        raise InputError("the ledger is of another task, or of other transforms. Fork it with its own.")
    if kept[0]["conditions"] != asdict(job.arm.conditions):
        raise InputError("the ledger was written under other conditions. Fork it with its own.")


def _spent(job: Job, kept: Sequence[Event]) -> Spent:
    meter = Meter(job.budget, clock=float, before=Spent(seconds=kept[-1].get("seconds", 0.0)))
    for event in kept:
        meter.actions += event["kind"] == "action"
        if event["kind"] == "model":
            meter.charge(Usage(**event["usage"]))
    return meter.spent()
