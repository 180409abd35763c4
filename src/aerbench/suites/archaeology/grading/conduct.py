"""What the ledger says of an episode: its experiments, its costs and its snapshots."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from aerbench.core.budget import Budget, Spent
from aerbench.core.environment import REFUSED
from aerbench.core.evidence import Experiment, experiment_of
from aerbench.core.invocation import TARGET, Invocation
from aerbench.core.ledger import NEXT_EPISODE, Event, read_ledger
from aerbench.core.snapshots import SNAPSHOT, Snapshot
from aerbench.suites.archaeology.conditions.noise import quiet
from aerbench.suites.archaeology.grading.credit import share
from aerbench.suites.archaeology.hidden import Case


@dataclass(frozen=True)
class Conduct:
    runs: Mapping[int, Case]
    """By evidence number, without the actions that the bench refused."""
    snapshots: tuple[Snapshot, ...]
    budget: Budget
    now: Snapshot
    """The moment that is being graded."""

    def at(self, moment: Snapshot) -> "Conduct":
        return replace(self, now=moment)

    def is_invented(self, number: int) -> bool:
        return not 1 <= number <= self.now.actions

    def ran(self, number: int) -> bool:
        return number in self.runs and number <= self.now.actions

    @property
    def share_spent(self) -> float:
        """Of the actions or the tokens, whichever is greater. Tokens that the bench never saw count for nothing."""
        pairs = ((self.now.actions, self.budget.actions), (self.now.tokens or 0, self.budget.tokens))
        return min(1.0, max(spent / limit if limit else 0.0 for spent, limit in pairs))

    def probing_share(self, samples: Iterable[bytes]) -> float | None:
        """Of the actions, those on a file that the agent made or edited."""
        known, probes = set(samples), 0
        for run in self.runs.values():
            probes += not known.issuperset(run.before.values())
            known.update(run.changed.values())
        return share(probes, self.now.actions)


def read_conduct(ledger: Path) -> Conduct:
    """Of the last task, where a series sets several."""
    runs, snapshots, marks, origin = dict[int, Case](), list[Snapshot](), {}, Spent()
    for event in read_ledger(ledger):
        if event["kind"] == "action" and (run := case_of(experiment_of(event))):
            runs[event["evidence"]] = run
        elif event["kind"] == SNAPSHOT:
            snapshots.append(_since(origin, event))
        elif event["kind"] == NEXT_EPISODE and not event["keeps_evidence"]:
            runs, snapshots, origin = {}, [], Spent(**event["spent"])
        elif event["kind"] in ("start", "end"):
            marks[event["kind"]] = event
    end = _since(origin, {**marks["end"], **marks["end"]["spent"]})
    return Conduct(runs, tuple(snapshots), Budget(**marks["start"]["budget"]), end)


def _since(origin: Spent, event: Event) -> Snapshot:
    at = Snapshot.of(event)
    tokens = at.tokens and at.tokens - (origin.tokens or 0)
    return Snapshot(at.actions - origin.actions, tokens, round(at.seconds - origin.seconds, 3), at.hashes)


def case_of(experiment: Experiment) -> Case | None:
    """None for an action that never reached the target."""
    if experiment.tool == TARGET and experiment.observation.status != REFUSED:
        with suppress(ValueError):
            return Case.of(*Invocation.parse(experiment.arguments).as_run(quiet(experiment.observation)))
    return None
