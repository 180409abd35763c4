"""Furnishes an episode: its environment, its workspace and the session that joins them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from pathlib import Path

from aerbench.core import ledger
from aerbench.core.budget import Meter, Spent
from aerbench.core.evidence import Evidence
from aerbench.core.model import Purse
from aerbench.core.protocols import Checked
from aerbench.core.sandbox import Sandbox, View
from aerbench.core.seeds import call_seeds, trial_seed
from aerbench.core.session import Session
from aerbench.core.task import BRIEF
from aerbench.lab.checkpoint import Checkpoint, Checkpointer, last_checkpoint
from aerbench.lab.commands import AIDS, Commands
from aerbench.lab.job import Job
from aerbench.lab.records import LEDGER
from aerbench.models import endpoint, open_model
from aerbench.sandbox import open_sandbox
from aerbench.suites import suite_named


@contextmanager
def open_session(job: Job, folder: Path, purse: Purse | None = None) -> Iterator[Session]:
    """Its ledger is in `folder`. Where that holds a checkpoint, the episode goes on from it."""
    arm, suite, checkpoint = job.arm, suite_named(job.task.card.suite), last_checkpoint(folder)
    with ExitStack() as stack:
        events = stack.enter_context(closing(_open_ledger(job, folder, checkpoint)))
        environment = stack.enter_context(closing(suite.open(job.task, job.trial)))
        commands = (*(tool.name for tool in environment.tools), *AIDS)
        workspace = stack.enter_context(closing(_open_workspace(job, commands, checkpoint)))
        checkpointer, evidence = Checkpointer(folder, workspace, commands), Evidence(events)
        if checkpoint:
            # An environment runs on logical time, so repeating its calls puts it back as it was.
            for experiment in evidence:
                environment.call(experiment.tool, experiment.arguments)
        session: Session = Session(
            brief=job.task.brief(job.budget),
            environment=environment,
            workspace=workspace,
            meter=Meter(job.budget, before=checkpoint.mark.spent if checkpoint else Spent()),
            evidence=evidence,
            ledger=events,
            model=open_model(arm.model) if arm.model and arm.agent else None,
            purse=purse,
            seeds=call_seeds(trial_seed(job.task.card.id, job.trial), _calls(events) if checkpoint else 0),
            keep=lambda state: checkpointer.keep(session, state),
            restored=json.loads(checkpoint.mark.state) if checkpoint else None,
        )

        def check(numbers: Sequence[int]) -> Checked:
            return suite.check(
                session.submission(), evidence, numbers, hidden=job.hidden, seconds_left=session.seconds_left
            )

        workspace.expose(Commands(session, check))
        if arm.model and arm.command:
            served = stack.enter_context(
                endpoint.serving(workspace.listener(), arm.model, session, workspace.stop)
            )
            session.after_shell = served.raise_failure
        yield session


def _open_ledger(job: Job, folder: Path, checkpoint: Checkpoint | None) -> ledger.Ledger:
    if checkpoint:
        events = ledger.Ledger(folder / LEDGER, keep_bytes=checkpoint.mark.ledger_bytes)
        events.append("resumed", {"seconds": checkpoint.mark.spent.seconds})
        return events
    (folder / LEDGER).unlink(missing_ok=True)
    events = ledger.Ledger(folder / LEDGER)
    opening = {
        "task": job.task.card.id,
        "arm": job.arm.name,
        "trial": job.trial,
        "seed": trial_seed(job.task.card.id, job.trial),
        "budget": asdict(job.budget),
    }
    events.append("start", {"format": ledger.FORMAT, "episode": job.id, **opening})
    return events


def _calls(events: ledger.Ledger) -> int:
    return sum(event["kind"] == "model" for event in ledger.read_ledger(events.path))


def _open_workspace(job: Job, commands: tuple[str, ...], checkpoint: Checkpoint | None) -> Sandbox:
    metered = job.arm.model if job.arm.command else None
    view = View(
        commands=commands,
        mounts=job.arm.mounts,
        hidden=job.hidden,
        environment=endpoint.environment(metered) if metered else {},
        port=endpoint.PORT if metered else None,
    )
    with ExitStack() as stack:
        workspace = stack.enter_context(closing(open_sandbox(view)))
        if checkpoint:
            checkpoint.restore(workspace)
        else:
            workspace.write({**job.task.public, BRIEF: job.task.brief(job.budget).encode()})
        stack.pop_all()
    return workspace
