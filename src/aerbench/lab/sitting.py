"""An episode, or a series, from its first workspace to its grade. Whoever holds it owns the loop."""

import shutil
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from aerbench.core.files import write_tree
from aerbench.core.machine import cores
from aerbench.core.model import Purse
from aerbench.core.scores import AgentOutcome
from aerbench.core.task import SUBMISSION
from aerbench.lab.job import Episode, Job
from aerbench.lab.seat import open_seat
from aerbench.sandbox import chosen_sandbox
from aerbench.suites import suite_named

_GRADING = threading.Semaphore(cores())
"""Dozens of episodes may wait on a model in one process, and grading is timed, so they take turns at it."""


def unscored(job: Job) -> Episode:
    return Episode(
        id=job.id,
        task=job.task.card.id,
        place=job.place,
        arm=job.arm.name,
        trial=job.trial,
        outcome="bench_error",
        spent=None,
        scores=None,
        isolated=job.arm.is_isolated,
        cluster=job.task.card.cluster,
        instrument_check=job.arm.is_control,
    )


class Sitting:
    """Leaves the ledger and the submission in `folder`. Where that holds a checkpoint, it goes on from it."""

    def __init__(self, job: Job, folder: Path, purse: Purse | None = None) -> None:
        self.job, self._folder = job, folder
        self._workspace = ExitStack()
        with ExitStack() as stack:
            self.seat = stack.enter_context(open_seat(job, folder, purse))
            stack.enter_context(self._workspace)
            self.session = self._workspace.enter_context(self.seat.session())
            self._all = stack.pop_all()

    def move_on(self, outcome: AgentOutcome) -> None:
        """Ends an episode that isn't the last, and gives `session` the next."""
        self.seat.move_on(self.session, outcome)
        self._workspace.close()
        self.session = self._workspace.enter_context(self.seat.session())

    def finish(self, outcome: AgentOutcome) -> Episode:
        """Ends the last episode, and grades them all."""
        job = self.job
        outcome, spent, record = self.session.finish(_first_mishap([*self.seat.outcomes, outcome]))
        self.close()
        record = replace(record, transform=job.transform)
        shutil.rmtree(self._folder / SUBMISSION, ignore_errors=True)
        write_tree(self._folder / SUBMISSION, record.submission.files)
        with _GRADING:
            scores = suite_named(job.task.card.suite).grade(job.staged, record, hidden=job.hidden)
        return replace(
            unscored(job),
            outcome=outcome,
            spent=spent,
            scores=scores,
            resumed=self.seat.resumed,
            ledger_hash=record.ledger_hash,
            sandbox=chosen_sandbox(),
        )

    def close(self) -> None:
        self._all.close()


def _first_mishap(outcomes: list[AgentOutcome]) -> AgentOutcome:
    """A series goes on after an episode that went wrong, and ends in the outcome of the first that did.

    An earlier episode may spend its own part of the budget. Where it spent the whole, the last says so.
    """
    mishaps = (each for each in outcomes[:-1] if each not in ("submitted", "gave_up", "budget_spent"))
    return next(mishaps, "submitted" if outcomes[-1] == "gave_up" else outcomes[-1])
