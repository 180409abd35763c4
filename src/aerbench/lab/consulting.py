"""Sets the shell agent a job that is no task, such as writing tests or editing a harness."""

import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.core import errors
from aerbench.core.budget import Budget, Meter
from aerbench.core.environment import Arguments, Observation, Tool
from aerbench.core.evidence import Evidence
from aerbench.core.ledger import FORMAT, Event, Ledger
from aerbench.core.model import ModelSpec, Purse
from aerbench.core.sandbox import Sandbox
from aerbench.core.session import Session
from aerbench.core.task import BRIEF
from aerbench.lab.records import LEDGER
from aerbench.models import open_model

BUDGET = Budget(seconds=1800, tokens=3_000_000, cpu_seconds=1800, actions=0)


class _NoTools:
    tools: Sequence[Tool] = ()

    def call(self, name: str, arguments: Arguments) -> Observation:
        return Observation.refusal("there are no tools")

    def next_episode(self) -> None:
        """There is one."""

    def close(self) -> None:
        """It holds nothing."""


def set_to_work(
    model: ModelSpec, brief: str, workspace: Sandbox, folder: Path, about: Event, purse: Purse | None = None
) -> None:
    """Its ledger goes into `folder`, and opens with `about`. What it made is then in the workspace."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    workspace.write({BRIEF: brief.encode()})
    with closing(Ledger(folder / LEDGER)) as ledger:
        ledger.append("start", {"format": FORMAT, **about})
        session = Session(
            brief=brief,
            environment=_NoTools(),
            workspace=workspace,
            meter=Meter(BUDGET),
            evidence=Evidence(ledger),
            ledger=ledger,
            model=open_model(model),
            purse=purse,
        )
        with suppress(errors.BudgetSpent, errors.ContextOverflow, errors.ContentRefused):
            agent_named("shell").make({}, model).run(session)
        session.finish("submitted")
