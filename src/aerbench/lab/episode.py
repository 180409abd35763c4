"""One agent on one task under one budget."""

import errno
import os
import sys
import traceback
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.agents.command import CommandAgent
from aerbench.agents.runtimes import Runtime
from aerbench.core import errors
from aerbench.core.model import Purse
from aerbench.core.protocols import Agent
from aerbench.core.scores import AgentOutcome
from aerbench.core.session import Session
from aerbench.lab.checkpoint import drop_checkpoint
from aerbench.lab.interventions import Interventions
from aerbench.lab.job import Episode, Job
from aerbench.lab.sitting import Sitting, unscored

_TRACEBACKS = "AER_TRACEBACKS"
_OUTCOMES: dict[type[errors.AerError], AgentOutcome] = {
    errors.BudgetSpent: "budget_spent",
    errors.ContextOverflow: "context_overflow",
    errors.ContentRefused: "refused",
    errors.AgentCrashed: "crashed",
}


def run_episode(job: Job, folder: Path, purse: Purse | None = None) -> Episode:
    """Leaves the ledger and the submission in `folder`. One episode's failure never ends the others."""
    if purse:
        purse.require_funds()
    sitting = None
    try:
        with closing(Sitting(job, folder, purse)) as sitting:
            return _play_through(sitting, purse)
    except (errors.InputError, errors.RunStopped):
        raise
    except Exception as error:
        # A checkpoint that can't be restored would fail every resume. A full disk is no fault of its.
        if sitting is None and getattr(error, "errno", None) != errno.ENOSPC:
            drop_checkpoint(folder)
        return replace(unscored(job), error=describe_fault(error))


def _play_through(sitting: Sitting, purse: Purse | None) -> Episode:
    job, seat, failure = sitting.job, sitting.seat, None
    judges_state = job.task.card.judges_state
    interventions = Interventions(job, seat, purse) if job.arm.forks and judges_state else None
    while True:
        session, agent = sitting.session, _agent(job)
        try:
            outcome, trouble = _play(agent, session, is_later=bool(seat.outcomes) and judges_state)
            if interventions and isinstance(agent, Runtime):
                interventions.make(agent, session)
        except errors.ProviderError as error:
            return replace(unscored(job), outcome="provider_error", spent=session.spent(), error=str(error))
        failure = failure or trouble
        if seat.is_last:
            return replace(
                sitting.finish(outcome),
                error=_text(failure) if failure else None,
                started=not isinstance(failure, errors.AgentNotFound),
            )
        sitting.move_on(outcome)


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


def describe_fault(error: Exception) -> str:
    """An unforeseen error's own message may quote a truth, so only its kind and place are shared."""
    if isinstance(error, errors.BenchError | OSError):
        return _text(error)
    if os.environ.get(_TRACEBACKS):
        traceback.print_exception(error)
    places = [
        (frame.f_globals.get("__name__", ""), line) for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    module, line = next(
        each for each in reversed(places) if each[0].split(".")[0] not in sys.stdlib_module_names
    )
    return f"a bug: {type(error).__name__} in {module}, line {line}. {_TRACEBACKS}=1 prints more"
