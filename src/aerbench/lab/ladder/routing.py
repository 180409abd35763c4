"""Fits the depth router to a run's rungs, and judges it on tasks that it wasn't fitted to."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from aerbench.agents.runtimes import RUNGS
from aerbench.agents.runtimes.depth import Example, Result, Routes, words_of
from aerbench.agents.runtimes.loop import AFTER_THE_BRIEF
from aerbench.core.errors import InputError
from aerbench.core.ledger import BrokenLedger, read_ledger
from aerbench.lab.ladder.effects import Arms
from aerbench.lab.records import EPISODES, LEDGER, ArmRecord
from aerbench.stats.estimates import compare, estimate

LEAST_TASKS = 8
MOST_TASKS = 400
"""More would pass the size that a harness's file may have."""
_EVENTS_TO_THE_BRIEF = 2_000


@dataclass(frozen=True)
class Routed:
    """Each task is routed by the results on all the others."""

    tasks: int
    score: float
    total_cost: float
    best: str
    """The rung with the highest score on all the tasks, and of those the cheapest."""
    best_score: float
    best_interval: tuple[float, float]
    best_cost: float
    matches: bool
    is_cheaper: bool
    """Measurably, paired by task."""
    chosen: Mapping[str, int]

    @property
    def sentence(self) -> str:
        if not self.matches:
            verdict = f"doesn't match {self.best}, the best single rung"
        elif self.is_cheaper:
            verdict = f"matches {self.best}, the best single rung, at a lower cost"
        else:
            verdict = f"matches {self.best}, the best single rung, but not at a measurably lower cost"
        low, high = self.best_interval
        chosen = ", ".join(f"{rung} for {count}" for rung, count in self.chosen.items())
        chosen += ", counting each point of the sweep" * (sum(self.chosen.values()) > self.tasks)
        return (
            f"On {self.tasks:,} tasks, each unseen, the depth router {verdict}: it scores {self.score:.3f} against "
            f"{self.best_score:.3f} (interval {low:.3f} to {high:.3f}), and costs {self.total_cost:,.1f} against "
            f"{self.best_cost:,.1f}. It chose {chosen}."
        )


def examples_of(arms: Arms) -> list[Example]:
    """The tasks on which every rung has a score and a cost."""
    rungs = [name for name in RUNGS if name in arms.records]
    values = {name: (arms.values(name, "score"), arms.values(name, "total_cost")) for name in rungs}
    if len(rungs) < 2:
        return []
    briefs = _briefs(arms.records[rungs[-1]])
    places = [place for place in briefs if all(place in costs for _, costs in values.values())]
    return [
        Example(
            words=words_of(briefs[place]),
            task=place,
            results={
                name: Result(success=round(scores[place], 4), cost=round(costs[place], 1))
                for name, (scores, costs) in values.items()
            },
        )
        for place in places
    ]


def judge_router(routes: Routes) -> Routed:
    """All of a task's examples are left out together, and count as one."""
    examples = routes.examples
    tasks: dict[object, list[int]] = defaultdict(list)
    for place, each in enumerate(examples):
        tasks[("alone", place) if each.task is None else each.task].append(place)
    if len(tasks) < 2:
        raise InputError("a router can't be judged on one task. Give a run with more of them.")
    choices = {n: routes.choose(examples[n].words, leaving_out=own) for own in tasks.values() for n in own}
    ours = [_mean([examples[n].results[choices[n]] for n in own]) for own in tasks.values()]
    singles = {
        rung: [_mean([examples[n].results[rung] for n in own]) for own in tasks.values()]
        for rung in examples[0].results
    }
    best = max(singles, key=lambda rung: (_success(singles[rung]), -_cost(singles[rung])))
    interval = estimate({str(n): [each.success] for n, each in enumerate(singles[best])}).interval or (
        0.0,
        1.0,
    )
    dearest = max(each.cost for each in (*ours, *singles[best])) or 1
    costs = ({str(n): [each.cost / dearest] for n, each in enumerate(side)} for side in (singles[best], ours))
    return Routed(
        tasks=len(tasks),
        score=_success(ours),
        total_cost=_cost(ours),
        best=best,
        best_score=_success(singles[best]),
        best_interval=interval,
        best_cost=_cost(singles[best]),
        matches=_success(ours) >= interval[0],
        is_cheaper=compare(*costs).verdict == "better",
        chosen=dict(sorted(Counter(choices.values()).items())),
    )


def _mean(results: Sequence[Result]) -> Result:
    return Result(success=_success(results), cost=_cost(results))


def _success(results: Sequence[Result]) -> float:
    return round(fmean(each.success for each in results), 6)


def _cost(results: Sequence[Result]) -> float:
    return round(fmean(each.cost for each in results), 6)


def _briefs(arm: ArmRecord) -> dict[int, str]:
    """As the model was shown them, so that a shared folder will do."""
    briefs: dict[int, str] = {}
    for episode in arm.episodes:
        path = arm.run / EPISODES / episode.id.replace("/", "_") / LEDGER
        if episode.place not in briefs and len(briefs) < MOST_TASKS and path.is_file():
            with suppress(BrokenLedger, LookupError, StopIteration):
                events = islice(read_ledger(path), _EVENTS_TO_THE_BRIEF)
                asked = next(event for event in events if event["kind"] == "model")
                briefs[episode.place] = asked["messages"][1]["text"].partition(AFTER_THE_BRIEF)[0]
    return briefs
