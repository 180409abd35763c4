"""Sets the shell agent a job on a draft, and takes what it leaves."""

import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.core import errors
from aerbench.core.budget import Budget, Meter
from aerbench.core.environment import Arguments, Observation, Tool
from aerbench.core.evidence import Evidence
from aerbench.core.files import Files, into
from aerbench.core.ledger import FORMAT, Ledger
from aerbench.core.sandbox import View
from aerbench.core.session import Session
from aerbench.core.task import BRIEF
from aerbench.core.templates import render_from
from aerbench.lab.forge.work import Work
from aerbench.lab.records import LEDGER
from aerbench.models import open_model
from aerbench.sandbox import open_sandbox
from aerbench.suites.programs.halves import INSTALLED, ROOM
from aerbench.suites.programs.host import with_compilers
from aerbench.suites.programs.recipe import SOURCE
from aerbench.suites.programs.running import EXECUTABLE
from aerbench.suites.programs.submission import BUILD_LIMITS

DESK = "desk"
TRAJECTORIES = "trajectories"
BUDGET = Budget(seconds=1800, tokens=3_000_000, cpu_seconds=1800, actions=0)
"""For one report, one repair or one batch of tests."""


class _NoTools:
    tools: Sequence[Tool] = ()

    def call(self, name: str, arguments: Arguments) -> Observation:
        return Observation.refusal("there are no tools")

    def next_episode(self) -> None:
        """There is one."""

    def close(self) -> None:
        """It holds nothing."""


def prompt(template: str, **values: object) -> str:
    return render_from(__package__, template, **values)


def new_trajectory(work: Work, role: str) -> Path:
    parent = work.folder / TRAJECTORIES
    folder = parent / f"{len(list(parent.glob('*'))) + 1:03}-{role}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def consult(work: Work, role: str, desk: Files, **values: object) -> Files:
    """Gives the desk as the model left it. It works on copies, so it can change nothing else."""
    draft, model = work.draft, work.terms.model
    assert model
    brief = prompt(f"{role}.md.j2", draft=draft, **values)
    files = {
        BRIEF: brief.encode(),
        "build.log": draft.build_log.encode(),
        **into(SOURCE, draft.source),
        **into(DESK, desk),
    }
    if draft.build:
        files |= {EXECUTABLE: draft.build.gold, **into(INSTALLED, draft.build.installed)}
    with (
        closing(open_sandbox(with_compilers(View()), BUILD_LIMITS)) as workspace,
        closing(Ledger(new_trajectory(work, role) / LEDGER)) as ledger,
    ):
        workspace.write(files)
        ledger.append("start", {"format": FORMAT, "role": role, "stage": draft.stage})
        session = Session(
            brief=brief,
            environment=_NoTools(),
            workspace=workspace,
            meter=Meter(BUDGET),
            evidence=Evidence(ledger),
            ledger=ledger,
            model=open_model(model),
        )
        with suppress(errors.BudgetSpent, errors.ContextOverflow, errors.ContentRefused):
            agent_named("shell").make({}, model).run(session)
        session.finish("submitted")
        return workspace.read(DESK, ROOM).files
