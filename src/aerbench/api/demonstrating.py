"""`aer demo`."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import Run, carry_out
from aerbench.core import stored
from aerbench.core.task import SUBMISSION, Task
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.run_folder import task_folder
from aerbench.suites.archaeology.generator import WORLD
from aerbench.suites.archaeology.world import World


@dataclass(frozen=True)
class Demo:
    run: Run
    task: str
    mutations: Mapping[str, int]
    """How many of each kind the secret made."""
    examples: Sequence[str]
    """A few changed thresholds. They are truths, which is harmless for a task that is used only here."""
    submission: str
    """Where the investigator's answer is."""


def demo(
    *, out: str | PathLike[str] | None = None, secret: str | None = None, progress: Progress = unseen
) -> Demo:
    """A fresh level 2 game, given to an agent that knows only the manual and to one that experiments."""
    folder = out or tempfile.mkdtemp(prefix="aer-demo-")
    done = carry_out(plan_run("sim", arms_of(["memoriser", "investigator"]), secret=secret), folder, progress)
    last = done.episodes[-1]
    task = Task.load(task_folder(done.folder, last.task))
    mutations = stored.load(World, task.secret_file(WORLD), name=WORLD).mutations
    examples = [f"{each.subject}: {each.change}" for each in mutations if each.kind == "threshold"]
    kinds = dict(Counter(mutation.kind for mutation in mutations).most_common())
    return Demo(done, last.task, kinds, examples[2:5], str(done.folder / "episodes" / last.id / SUBMISSION))
