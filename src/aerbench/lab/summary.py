"""An arm's episodes, in a few figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from aerbench.lab.job import Episode
from aerbench.lab.records import ArmRecord
from aerbench.stats.estimates import estimate


@dataclass(frozen=True)
class Measured:
    mean: float
    episodes: int
    """Those to which the measure applies."""


@dataclass(frozen=True)
class ArmSummary:
    """Means are over tasks, after averaging each task's trials. They leave out episodes that have no score."""

    arm: str
    instrument_check: bool
    episodes: int
    not_run: int
    outcomes: Mapping[str, int]
    score: float | None
    interval: tuple[float, float] | None
    pass_k: Mapping[int, float]
    scores: Mapping[str, float | None]
    solved: int
    actions: float | None
    seconds: float | None
    tokens: float | None
    cost: float | None
    measures: Mapping[str, Measured]
    """Without those that apply to no episode."""
    pass_k_per_cost: Mapping[int, float]
    """eta_R, which at k = 1 is eta_S. Empty where the suite measures no total cost."""


def summarise(arm: ArmRecord, pass_at: float) -> ArmSummary:
    episodes, trials = arm.episodes, arm.trials
    found = estimate(trials, pass_at=pass_at) if trials else None
    names = dict.fromkeys(name for episode in episodes if episode.scores for name in episode.scores.scores)

    def named(name: str) -> float | None:
        return _mean(episodes, lambda e: e.scores.scores.get(name) if e.scores else None)

    def spent(name: str) -> float | None:
        return _mean(episodes, lambda e: getattr(e.spent, name) if e.scores else None)

    measures, pass_k = _measures(episodes), found.pass_k if found else {}
    total = measures["total_cost"].mean if "total_cost" in measures else None
    return ArmSummary(
        arm=arm.name,
        instrument_check=arm.is_control,
        episodes=len(episodes),
        not_run=arm.planned - len(episodes),
        outcomes=dict(Counter(episode.outcome for episode in episodes)),
        score=_mean(episodes, lambda e: e.scores.score if e.scores else None),
        interval=found.interval if found else None,
        pass_k=pass_k,
        scores={name: named(name) for name in names},
        solved=sum(episode.scores.solved for episode in episodes if episode.scores),
        actions=spent("actions"),
        seconds=spent("seconds"),
        tokens=spent("tokens"),
        cost=spent("cost"),
        measures=measures,
        pass_k_per_cost={k: share / total for k, share in pass_k.items()} if total else {},
    )


def _measures(episodes: Sequence[Episode]) -> dict[str, Measured]:
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for episode in episodes:
        for name, value in episode.scores.measures.items() if episode.scores else ():
            if value is not None:
                found[name][episode.task].append(value)
    return {name: Measured(_over(tasks), sum(map(len, tasks.values()))) for name, tasks in found.items()}


def _mean(episodes: Sequence[Episode], figure: Callable[[Episode], float | None]) -> float | None:
    tasks: dict[str, list[float]] = defaultdict(list)
    for episode in episodes:
        if (value := figure(episode)) is not None:
            tasks[episode.task].append(value)
    return _over(tasks) if tasks else None


def _over(tasks: Mapping[str, Sequence[float]]) -> float:
    return round(fmean(map(fmean, tasks.values())), 6)
