"""The arms of one run or of several, under distinct names, with the verdicts on them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from aerbench.core.budget import BudgetChange
from aerbench.lab.ladder.analysis import Runtimes, analyse
from aerbench.lab.packed import kept
from aerbench.lab.predictions import Judged, judge_predictions
from aerbench.lab.records import ArmRecord, RunRecord
from aerbench.lab.summary import ArmSummary, summarise
from aerbench.lab.verdicts import Verdict, every_pair, judge, verdicts_of


@dataclass(frozen=True)
class Entrant:
    arm: ArmRecord
    summary: ArmSummary
    budget: BudgetChange
    run: RunRecord
    run_name: str
    number: int
    tasks: int
    """Those with a score."""
    scored: int

    @property
    def name(self) -> str:
        return self.arm.name

    @property
    def unscored(self) -> int:
        return len(self.arm.episodes) - self.scored

    @property
    def not_run(self) -> int:
        return max(0, self.arm.planned - len(self.arm.episodes))

    @property
    def task_set(self) -> Hashable:
        """Two secrets give different tasks, though the words for their conditions are the same."""
        card, conditions = self.run.card, self.arm.conditions
        drawn = (card.secret_fingerprint, card.study.count, frozenset(card.study.task_ids))
        return (conditions["tasks"], conditions["version"], drawn)


@dataclass(frozen=True)
class Findings:
    runs: dict[str, RunRecord]
    """By a short name, since a report that is shared shouldn't hold a machine's paths."""
    entrants: dict[str, Entrant]
    verdicts: Sequence[Verdict]

    @cached_property
    def predictions(self) -> list[Judged]:
        return [each for run in self.runs.values() for each in judge_predictions(run.card.study, run.arms)]

    @cached_property
    def runtimes(self) -> Runtimes:
        return analyse(list(self.runs.values()))


def find(records: Sequence[RunRecord]) -> Findings:
    runs = dict(zip(_distinct([record.folder.resolve().name for record in records]), records, strict=True))
    entrants = _entrants(runs)
    arms = [entrant.arm for entrant in entrants]
    if len(records) == 1:
        verdicts = verdicts_of(records[0].card.study, arms)
    else:
        stopping = any(record.card.study.stop_early for record in records)
        verdicts = judge(arms, every_pair(arms), sequential=stopping)
    return Findings(runs, {entrant.name: entrant for entrant in entrants}, verdicts)


def _entrants(runs: dict[str, RunRecord]) -> list[Entrant]:
    found = [
        (run_name, run, arm, defined.budget)
        for run_name, run in runs.items()
        for arm, defined in zip(run.arms, run.card.study.arms, strict=True)
    ]
    uses = Counter(arm.name for _, _, arm, _ in found)
    names = _distinct([arm.name + f" ({run_name})" * (uses[arm.name] > 1) for run_name, _, arm, _ in found])
    entrants = []
    for number, (run_name, run, original, budget) in enumerate(found):
        arm = _renamed(original, names[number])
        trials = arm.trials
        summary, scored = summarise(arm, run.card.study.pass_at), sum(map(len, trials.values()))
        entrants.append(Entrant(arm, summary, budget, run, run_name, number, len(trials), scored))
    return entrants


def _renamed(arm: ArmRecord, name: str) -> ArmRecord:
    if name == arm.name:
        return arm
    return replace(arm, name=name, episodes=kept(replace(episode, arm=name) for episode in arm.episodes))


def _distinct(names: Sequence[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        candidate, number = name, 1
        while candidate in taken:
            number += 1
            candidate = f"{name} #{number}"
        taken[candidate] = None
    return list(taken)
