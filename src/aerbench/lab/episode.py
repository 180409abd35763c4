"""One agent on one task under one budget."""

import hashlib
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.agents.command import CommandAgent
from aerbench.core import ledger
from aerbench.core.budget import Budget, Meter, Spent
from aerbench.core.errors import AerError, AgentCrashed, AgentNotFound, BenchError, BudgetSpent, InputError
from aerbench.core.evidence import Evidence
from aerbench.core.files import write_tree
from aerbench.core.protocols import Agent, Checked
from aerbench.core.sandbox import View
from aerbench.core.scores import AgentOutcome, Outcome, Scores
from aerbench.core.session import Session
from aerbench.core.task import BRIEF, SUBMISSION, Task
from aerbench.lab.commands import AIDS, Commands
from aerbench.sandbox import open_sandbox
from aerbench.suites import suite_named

LEDGER = "ledger.jsonl"


@dataclass(frozen=True)
class Arm:
    """A built-in agent by its name, or an outside one by its command."""

    name: str
    command: str | None = None
    mounts: tuple[Path, ...] = ()

    def agent(self, task: Task) -> Agent:
        if self.command is not None:
            return CommandAgent(self.command)
        return agent_named(self.name).make(task.control(self.name))


@dataclass(frozen=True)
class Job:
    """All that a worker needs, as plain data. It holds no secret from which another task could be made."""

    task: Task
    arm: Arm
    trial: int
    budget: Budget
    hidden: tuple[Path, ...] = ()
    """Folders that no sandbox may show, should the worker's machine have them."""

    @property
    def id(self) -> str:
        definition = [self.task.card.id, self.arm.name, self.arm.command, self.trial, asdict(self.budget)]
        return hashlib.sha256(ledger.to_json(definition)).hexdigest()[:16]


@dataclass(frozen=True)
class Episode:
    id: str
    task: str
    arm: str
    trial: int
    outcome: Outcome
    spent: Spent | None
    scores: Scores | None
    """None where the bench failed: its faults are never an agent's 0."""
    error: str | None = None
    """What ended it early, if anything did."""
    started: bool = True
    """False where the agent's command wasn't found."""


@contextmanager
def open_session(job: Job, folder: Path) -> Iterator[Session]:
    """A session whose workspace is furnished and whose ledger is in `folder`."""
    task, suite = job.task, suite_named(job.task.card.suite)
    with ExitStack() as stack:
        events = stack.enter_context(closing(ledger.Ledger(folder / LEDGER)))
        environment = stack.enter_context(closing(suite.open(task, job.trial)))
        commands = (*(tool.name for tool in environment.tools), *AIDS)
        view = View(commands=commands, mounts=job.arm.mounts, hidden=job.hidden)
        workspace = stack.enter_context(closing(open_sandbox(view)))
        brief = task.brief(job.budget)
        workspace.write({**task.public, BRIEF: brief.encode()})
        opening = {
            "task": task.card.id,
            "arm": job.arm.name,
            "trial": job.trial,
            "budget": asdict(job.budget),
        }
        events.append("start", {"format": ledger.FORMAT, "episode": job.id, **opening})
        session = Session(
            brief=brief,
            environment=environment,
            workspace=workspace,
            meter=Meter(job.budget),
            evidence=Evidence(events),
            ledger=events,
        )

        def check(numbers: Sequence[int]) -> Checked:
            return suite.check(
                session.submission(),
                session.evidence,
                numbers,
                hidden=job.hidden,
                seconds_left=session.seconds_left,
            )

        workspace.expose(Commands(session, check))
        yield session


def run_episode(job: Job, folder: Path) -> Episode:
    """Leaves the ledger and the submission in `folder`. One episode's failure never ends the others."""
    identity = (job.id, job.task.card.id, job.arm.name, job.trial)
    try:
        with open_session(job, folder) as session:
            outcome, failure = _play(job.arm.agent(job.task), session)
            outcome, spent, record = session.finish(outcome)
        write_tree(folder / SUBMISSION, record.submission.files)
        scores = suite_named(job.task.card.suite).grade(job.task, record, hidden=job.hidden)
    except InputError:
        raise
    except Exception as error:
        return Episode(*identity, "bench_error", None, None, _describe(error))
    reason = None if failure is None else str(failure)
    return Episode(*identity, outcome, spent, scores, reason, started=not isinstance(failure, AgentNotFound))


def _play(agent: Agent, session: Session) -> tuple[AgentOutcome, AerError | None]:
    try:
        return agent.run(session), None
    except BudgetSpent as spent:
        return "budget_spent", spent
    except AgentCrashed as crash:
        return "crashed", crash


def _describe(error: Exception) -> str:
    """An unforeseen error's own message may quote a truth, so only its kind and place are shared."""
    if isinstance(error, BenchError | OSError):
        return str(error).encode(errors="backslashreplace").decode()
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"a bug in aerbench: {type(error).__name__} at {Path(place.filename).name}, line {place.lineno}"
