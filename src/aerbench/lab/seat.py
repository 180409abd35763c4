"""Furnishes an episode, or each in a series: its environment, its workspace and the session that joins them."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from aerbench.agents.runtimes import HARNESSES
from aerbench.core import ledger
from aerbench.core.budget import Meter, Spent
from aerbench.core.environment import Environment
from aerbench.core.errors import BenchError
from aerbench.core.evidence import Evidence
from aerbench.core.files import Files, into
from aerbench.core.model import Purse
from aerbench.core.playback import play_back
from aerbench.core.protocols import Checked, Checking
from aerbench.core.sandbox import Sandbox, View
from aerbench.core.scores import AgentOutcome
from aerbench.core.seeds import call_seeds, trial_seed
from aerbench.core.session import Session
from aerbench.core.snapshots import SNAPSHOT, SNAPSHOTS, Camera
from aerbench.core.task import BRIEF, CARRY, SUBMISSION
from aerbench.lab.checkpoint import Checkpointer, last_checkpoint, write_checkpoint
from aerbench.lab.commands import Commands, command_names
from aerbench.lab.job import Job
from aerbench.lab.records import LEDGER
from aerbench.lab.series_budget import limits_of
from aerbench.models import endpoint, open_model
from aerbench.sandbox import chosen_sandbox, open_sandbox
from aerbench.sandbox.lazy import LazySandbox
from aerbench.sandbox.toolkits import withheld
from aerbench.suites import SUITES, suite_named

_SECONDS_TO_FURNISH = 30


@contextmanager
def open_session(job: Job, folder: Path, purse: Purse | None = None) -> Iterator[Session]:
    """For the one episode that is next."""
    with open_seat(job, folder, purse) as seat, seat.session() as session:
        yield session


@contextmanager
def open_seat(job: Job, folder: Path, purse: Purse | None = None) -> Iterator["Seat"]:
    """Its ledger is in `folder`. Where that holds a checkpoint, the work goes on from it."""
    with closing(
        job.transform.wrap(suite_named(job.task.card.suite).open(job.staged, job.trial))
    ) as environment:
        seat = Seat(job, folder, environment, purse)
        with closing(seat):
            seat.catch_up()
            yield seat


def workspace_files(job: Job, episode: int, carry: Files) -> Files:
    return {**job.staged.files(episode), BRIEF: job.brief(episode).encode(), **into(CARRY, carry)}


class Seat:
    """What lasts through a series: the environment, the ledger and the meter. Each episode has a new workspace."""

    def __init__(self, job: Job, folder: Path, environment: Environment, purse: Purse | None) -> None:
        self.outcomes: list[AgentOutcome] = []
        """Of the episodes that are over."""
        self.watch: Callable[[Callable[[], object]], None] = lambda _: None
        """Is given the agent's state between its turns."""
        self._job, self._folder, self._environment, self._purse = job, folder, environment, purse
        self._checkpoint = checkpoint = last_checkpoint(folder)
        self.resumed = checkpoint is not None
        self.is_kept_whole = True
        """Whether the last checkpoint that was due holds the whole workspace."""
        self._meter = Meter(job.budget, before=checkpoint.mark.spent if checkpoint else Spent())
        self._seeds = call_seeds(trial_seed(job.task.card.id, job.trial), 0)
        self._carry: Files = {}
        self._before = Spent()
        """What the episodes that are over have spent."""
        self.ledger = self._open_ledger()

    @property
    def is_last(self) -> bool:
        return len(self.outcomes) + 1 == self._job.staged.card.episodes

    def catch_up(self) -> None:
        """Puts the environment, and all else that the ledger accounts for, back as it was at the checkpoint."""
        if not self.resumed:
            return
        started, calls = self._meter.seconds, 0
        for event in ledger.read_ledger(self.ledger.path):
            calls += event["kind"] == "model"
            if event["kind"] == ledger.NEXT_EPISODE:
                self.outcomes.append(event["outcome"])
                self._before = Spent(**event["spent"])
            if number := play_back(self._environment, [event]):
                raise BenchError(f"it can't go on from its ledger: action {number} now gives another result")
        self._seeds = call_seeds(trial_seed(self._job.task.card.id, self._job.trial), calls)
        self._meter.excuse(self._meter.seconds - started)

    @contextmanager
    def session(self) -> Iterator[Session]:
        job, arm, started = self._job, self._job.arm, self._meter.seconds
        card, commands = job.staged.card, command_names(self._environment.tools, check=arm.check)
        evidence = Evidence(self.ledger, whole_series=card.handover.keeps_evidence)
        self._meter.budget = limits_of(job.budget, card, len(self.outcomes), self._before)
        with ExitStack() as stack:
            view = self._view(commands)
            workspace = stack.enter_context(closing(self._open_workspace(view)))
            checkpointer = Checkpointer(
                self._folder, workspace, (*commands, *view.fixed), always=bool(arm.guest)
            )
            session: Session = Session(
                brief=job.brief(len(self.outcomes)),
                environment=self._environment,
                workspace=workspace,
                meter=self._meter,
                evidence=evidence,
                ledger=self.ledger,
                model=open_model(arm.model) if arm.model and arm.agent else None,
                purse=self._purse,
                seeds=self._seeds,
                keep=lambda state: self._keep(checkpointer, session, state),
                restored=json.loads(self._checkpoint.mark.state) if self._checkpoint else None,
                judges_state=job.task.card.judges_state,
                camera=self._camera(workspace),
                commands=commands,
                has_shell=arm.has_shell,
                room=card.room,
                hidden=job.hidden,
            )

            def check(numbers: Sequence[int]) -> Checked:
                asked = Checking(session.submission(), evidence, numbers, job.hidden, session.seconds_left)
                return suite_named(job.task.card.suite).check(replace(job.staged, private={}), asked)

            workspace.expose(Commands(session, check))
            if arm.model and arm.command:
                served = stack.enter_context(
                    endpoint.serving(workspace.listener(), arm.model, session, workspace.stop)
                )
                session.after_shell = served.raise_failure
            self._meter.excuse(self._meter.seconds - started)
            yield session

    def _keep(self, checkpointer: Checkpointer, session: Session, state: Callable[[], object]) -> None:
        self.watch(state)
        self.is_kept_whole = checkpointer.keep(session, state)
        if self._job.arm.guest and not self.is_kept_whole:
            # A guest that leaves is graded on its checkpoint, so that is never behind the ledger.
            files = workspace_files(self._job, len(self.outcomes), session.read(CARRY).files)
            work = into(SUBMISSION, session.read(SUBMISSION).files)
            write_checkpoint(self._folder, *session.position(), {**files, **work}, state())

    def move_on(self, session: Session, outcome: AgentOutcome) -> None:
        """Ends an episode that isn't the last. A kill from now on costs only the next one."""
        outcome, self._carry = session.hand_over(outcome, self._job.staged.card.handover)
        self._before = session.spent()
        self.outcomes.append(outcome)
        self._environment.next_episode()
        self._checkpoint = None
        files = workspace_files(self._job, len(self.outcomes), self._carry)
        write_checkpoint(self._folder, *session.position(), files)

    def close(self) -> None:
        self.ledger.close()

    def _camera(self, workspace: Sandbox) -> Camera:
        earlier = [*map(self.ledger.event_at, self.ledger.positions(SNAPSHOT))] if self._checkpoint else []
        return Camera(self.ledger.path, partial(workspace.read, SUBMISSION), earlier)

    def _open_ledger(self) -> ledger.Ledger:
        job, path = self._job, self._folder / LEDGER
        if self._checkpoint:
            events = ledger.Ledger(path, keep_bytes=self._checkpoint.mark.ledger_bytes)
            events.append("resumed", {"seconds": self._checkpoint.mark.spent.seconds})
            return events
        path.unlink(missing_ok=True)
        shutil.rmtree(self._folder / SNAPSHOTS, ignore_errors=True)
        events = ledger.Ledger(path)
        opening = {
            "task": job.task.card.id,
            "arm": job.arm.name,
            "trial": job.trial,
            "seed": trial_seed(job.task.card.id, job.trial),
            "budget": asdict(job.budget),
            "transforms": job.arm.transforms,
            "surfaces": job.surfaces,
            "sandbox": chosen_sandbox(),
            "conditions": asdict(job.arm.conditions),
        }
        events.append("start", {"format": ledger.FORMAT, "episode": job.id, **opening})
        return events

    def _view(self, commands: tuple[str, ...]) -> View:
        job = self._job
        metered = job.arm.model if job.arm.command else None
        view = View(
            commands=commands,
            mounts=job.arm.mounts,
            hidden=(*job.hidden, *SUITES.source_of(job.task.card.suite)),
            withheld=withheld(job.arm.tools),
            environment=endpoint.environment(metered) if metered else {},
            port=endpoint.PORT if metered else None,
        )
        return suite_named(job.task.card.suite).furnished(job.staged, view)

    def _open_workspace(self, view: View) -> Sandbox:
        job = self._job
        with ExitStack() as stack:
            has_tools_alone = job.task.card.judges_state and (job.arm.harness or job.arm.agent in HARNESSES)
            start = partial(open_sandbox, view)
            workspace: Sandbox = stack.enter_context(
                closing(LazySandbox(start) if has_tools_alone else start())
            )
            if self._checkpoint:
                self._checkpoint.restore(workspace)
            else:
                workspace.write(workspace_files(job, len(self.outcomes), self._carry))
            if job.staged.card.episodes > 1:
                workspace.exec(f"mkdir -p {CARRY}", seconds=_SECONDS_TO_FURNISH)
            stack.pop_all()
        return workspace
