"""Sets the shell agent a job on a draft, and takes what it leaves."""

import shutil
from contextlib import closing
from pathlib import Path

from aerbench.core.files import Files, into
from aerbench.core.sandbox import View
from aerbench.core.templates import render_from
from aerbench.lab.consulting import set_to_work
from aerbench.lab.forge.work import Work
from aerbench.sandbox import open_sandbox
from aerbench.suites.programs.halves import INSTALLED, ROOM
from aerbench.suites.programs.host import with_compilers
from aerbench.suites.programs.recipe import SOURCE
from aerbench.suites.programs.running import EXECUTABLE
from aerbench.suites.programs.submission import BUILD_LIMITS

DESK = "desk"
TRAJECTORIES = "trajectories"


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
        "build.log": draft.build_log.encode(),
        **into(SOURCE, draft.source),
        **into(DESK, desk),
    }
    if draft.build:
        files |= {EXECUTABLE: draft.build.gold, **into(INSTALLED, draft.build.installed)}
    with closing(open_sandbox(with_compilers(View()), BUILD_LIMITS)) as workspace:
        workspace.write(files)
        set_to_work(model, brief, workspace, new_trajectory(work, role), {"role": role, "stage": draft.stage})
        return workspace.read(DESK, ROOM).files
