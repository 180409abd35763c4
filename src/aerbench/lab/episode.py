"""One agent on one task under one budget."""

import errno
import shutil
import threading
import traceback
from dataclasses import replace
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.agents.command import CommandAgent
from aerbench.agents.runtimes import Runtime
from aerbench.core import errors
from aerbench.core.files import write_tree
from aerbench.core.machine import cores
from aerbench.core.model import Purse
from aerbench.core.protocols import Agent
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session
from aerbench.core.task import SUBMISSION
from aerbench.lab.checkpoint import drop_checkpoint
from aerbench.lab.interventions import Interventions
from aerbench.lab.job import Episode, Job
from aerbench.lab.seat import open_seat
from aerbench.suites import suite_named

_OUTCOMES: dict[type[errors.AerError], AgentOutcome] = {
    errors.BudgetSpent: "budget_spent",
    errors.ContextOverflow: "context_overflow",
    errors.ContentRefused: "refused",
    errors.AgentCrashed: "crashed",
}
_GRADING = threading.Semaphore(cores())
"""Dozens of episodes may wait on a model in one process, and grading is timed, so they take turns at it."""


def run_episode(job: Job, folder: Path, purse: Purse | None = None) -> Episode:
    """Leaves the ledger and the submission in `folder`. One episode's failure never ends the others."""
    episode = Episode(job.id, job.task.card.id, job.place, job.arm.name, job.trial, "bench_error", None, None)
    if purse:
        purse.require_funds()
    session, failure = None, None
    try:
        with open_seat(job, folder, purse) as seat:
            can_fork = job.arm.forks and job.task.card.judges_state
            interventions = Interventions(job, seat, purse) if can_fork else None
            while True:
                with seat.session() as session:
                    try:
                        agent, is_later = _agent(job), bool(seat.outcomes) and job.task.card.judges_state
                        outcome, trouble = _play(agent, session, is_later=is_later)
                        if interventions and isinstance(agent, Runtime):
                            interventions.make(agent, session)
                    except errors.ProviderError as error:
                        return replace(
                            episode, outcome="provider_error", spent=session.spent(), error=str(error)
                        )
                    failure = failure or trouble
                    if seat.is_last:
                        outcome, spent, record = session.finish(_first_mishap([*seat.outcomes, outcome]))
                        break
                    seat.move_on(session, outcome)
        record = replace(record, transform=job.transform)
        shutil.rmtree(folder / SUBMISSION, ignore_errors=True)
        write_tree(folder / SUBMISSION, record.submission.files)
        with _GRADING:
            scores = suite_named(job.task.card.suite).grade(job.staged, record, hidden=job.hidden)
    except (errors.InputError, errors.RunStopped):
        raise
    except Exception as error:
        # A checkpoint that can't be restored would fail every resume. A full disk is no fault of its.
        if session is None and getattr(error, "errno", None) != errno.ENOSPC:
            drop_checkpoint(folder)
        return replace(episode, error=_describe(error))
    return replace(
        episode,
        outcome=outcome,
        spent=spent,
        scores=scores,
        error=_text(failure) if failure else None,
        started=not isinstance(failure, errors.AgentNotFound),
        resumed=seat.resumed,
        ledger_hash=record.ledger_hash,
    )


def _first_mishap(outcomes: list[AgentOutcome]) -> AgentOutcome:
    """A series goes on after an episode that went wrong, and ends in the outcome of the first that did.

    An earlier episode may spend its own part of the budget. Where it spent the whole, the last says so.
    """
    mishaps = (each for each in outcomes[:-1] if each not in ("submitted", "gave_up", "budget_spent"))
    return next(mishaps, "submitted" if outcomes[-1] == "gave_up" else outcomes[-1])


def _agent(job: Job) -> Agent:
    arm = job.arm
    if arm.agent is None:
        return CommandAgent(arm.command or "")
    return agent_named(arm.agent, arm.harness).make(job.task.control(arm.agent), arm.model)


def _play(agent: Agent, session: Session, *, is_later: bool) -> tuple[AgentOutcome, Exception | None]:
    """A later episode whose work is all in actions isn't begun with none left."""
    if is_later and not session.meter.left("actions"):
        return "budget_spent", None
    try:
        return agent.run(session), None
    except tuple(_OUTCOMES) as failure:
        return next(outcome for kind, outcome in _OUTCOMES.items() if isinstance(failure, kind)), failure


def _text(error: Exception) -> str:
    return str(error).encode(errors="backslashreplace").decode()


def _describe(error: Exception) -> str:
    """An unforeseen error's own message may quote a truth, so only its kind and place are shared."""
    if isinstance(error, errors.BenchError | OSError):
        return _text(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"a bug in aerbench: {type(error).__name__} at {Path(place.filename).name}, line {place.lineno}"
