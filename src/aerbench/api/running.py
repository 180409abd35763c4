"""`aer run`."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.api.options import chosen_secret, worker_count
from aerbench.core.budget import BudgetChange
from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.sandbox import View
from aerbench.core.task import Settings
from aerbench.lab.episode import Arm, Episode
from aerbench.lab.pool import LocalPool
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.runner import Plan, run_plan
from aerbench.lab.summary import ArmSummary, summarise
from aerbench.lab.tasks import Order, find_tasks
from aerbench.sandbox import open_sandbox
from aerbench.suites import SUITES


@dataclass(frozen=True)
class Run:
    folder: Path
    repeatable: bool
    arms: Sequence[ArmSummary]
    episodes: Sequence[Episode]

    @property
    def is_complete(self) -> bool:
        """Whether every episode has a score."""
        return all(episode.scores for episode in self.episodes)


def run(
    source: str | PathLike[str],
    *,
    out: str | PathLike[str],
    agent: str | Sequence[str] = (),
    agent_cmd: str | None = None,
    mounts: Sequence[str | PathLike[str]] = (),
    count: int | None = None,
    level: int | None = None,
    secret: str | None = None,
    base: bool = False,
    trials: int = 1,
    jobs: int | None = None,
    budget: BudgetChange | None = None,
    progress: Progress = unseen,
) -> Run:
    """Runs agents on fresh tasks of a suite, or on the tasks in a folder, and grades what they hand in."""
    arms = _arms([agent] if isinstance(agent, str) else agent, agent_cmd, mounts)
    if trials < 1:
        raise InputError(f"{trials} trials run nothing. Give --trials 1 or more.")
    tasks: Order | list[Path]
    if isinstance(source, str) and source in SUITES:
        text, found = chosen_secret(secret), []
        settings = Settings(base=base) if level is None else Settings(level, base)
        tasks = Order(source, settings, 1 if count is None else count, Key.from_secret(text))
    else:
        text, found = None, find_tasks(Path(source))
        if base or (level, secret) != (None, None):
            raise InputError(
                f"the tasks in {source} are already made. Leave out --level, --secret and --base."
            )
        if count is not None and not 1 <= count <= len(found):
            raise InputError(f"{source} holds {len(found)} task(s). Give a --count from 1 to that, or none.")
        tasks = found[:count]
    repeatable = text is None or secret is not None
    plan = Plan(
        tasks=tasks,
        secret=text,
        repeatable=repeatable,
        arms=arms,
        trials=trials,
        budget=budget or BudgetChange(),
        private=found,
    )
    workers, folder = worker_count(jobs, plan.size), RunFolder(Path(out))
    # A machine or a mount that can't work is one error now, and not one for each episode.
    open_sandbox(View(mounts=arms[-1].mounts)).close()
    with LocalPool(workers) as pool:
        episodes = run_plan(plan, folder, pool, progress)
    return Run(folder.path, repeatable, summarise(episodes), episodes)


def _arms(names: Sequence[str], command: str | None, mounts: Sequence[str | PathLike[str]]) -> list[Arm]:
    for name in names:
        agent_named(name)
    arms = [Arm(name) for name in dict.fromkeys(names)]
    if command is not None:
        if not command.strip():
            raise InputError("--agent-cmd is empty. Give the shell line that starts your agent.")
        arms.append(Arm("command", command, tuple(Path(path).absolute() for path in mounts)))
    elif mounts:
        raise InputError("--mount shows files to an outside agent. Give --agent-cmd too, or leave it out.")
    if not arms:
        raise InputError("no agent was given. Add --agent NAME (see `aer list`) or --agent-cmd COMMAND.")
    return arms
