"""Runs a rung on a world in this process, with no sandbox."""

import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from aerbench.agents import agent_named
from aerbench.core import ledger
from aerbench.core.budget import Meter
from aerbench.core.errors import BudgetSpent, ContextOverflow
from aerbench.core.evidence import Evidence
from aerbench.core.files import Tree, under
from aerbench.core.keys import Key
from aerbench.core.model import ModelSpec
from aerbench.core.scores import Record
from aerbench.core.seeds import call_seeds, trial_seed
from aerbench.core.session import Session
from aerbench.core.task import Settings
from aerbench.core.transform import AS_RELEASED
from aerbench.models import open_model
from aerbench.suites import SUITES


@dataclass
class Folder:
    """A workspace that only holds files."""

    files: dict = field(default_factory=dict)

    def write(self, files):
        self.files.update(files)

    def read(self, folder, limits=None):
        return Tree(under(folder, self.files))

    def cpu_seconds(self):
        return 0.0

    def stop(self):
        pass


@cache
def world_task(family, secret=0, level=2, **options):
    suite, given = SUITES["worlds"], {"family": family, **options}
    settings = Settings(level, options=tuple(sorted((name, str(value)) for name, value in given.items())))
    return suite.make(Key.from_secret(f"scripted {secret}"), suite.settled(settings))


def play(task, rung="g3", faults="careful", transform=AS_RELEASED):
    """The scores, and the ledger's events."""
    suite, spec = SUITES["worlds"], ModelSpec(f"scripted/{faults}")
    meter, folder, seeds = Meter(task.card.budget), Folder(), call_seeds(trial_seed(task.card.id, 0))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "ledger.jsonl")
        with closing(ledger.Ledger(path)) as events, closing(transform.wrap(suite.open(task, 0))) as world:
            events.append("start", {"trial": 0})
            for episode in range(task.card.episodes):
                session = Session(
                    brief=transform.brief(task.brief(task.card.budget, episode)),
                    environment=world,
                    workspace=folder,
                    meter=meter,
                    evidence=Evidence(events),
                    ledger=events,
                    model=open_model(spec),
                    seeds=seeds,
                    judges_state=True,
                )
                try:
                    outcome = agent_named(rung).make({}, spec).run(session)
                except BudgetSpent:
                    outcome = "budget_spent"
                except ContextOverflow:
                    outcome = "context_overflow"
                if episode + 1 < task.card.episodes:
                    session.hand_over(outcome)
                    world.next_episode()
            session.finish(outcome)
        scores = suite.grade(task, Record(Tree({}), path, transform=transform))
        return scores, list(ledger.read_ledger(path))
