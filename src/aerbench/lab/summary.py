"""An arm's episodes, in a few figures."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from aerbench.lab.records import ArmRecord
from aerbench.stats.estimates import estimate
from aerbench.stats.running_mean import RunningMean
from aerbench.stats.tradeoffs import Risk, risk

_COSTS = ("actions", "seconds", "cpu_seconds", "tokens", "cost")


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
    pass_at_k: Mapping[int, float]
    scores: Mapping[str, float | None]
    solved: int
    actions: float | None
    seconds: float | None
    cpu_seconds: float | None
    tokens: float | None
    cost: float | None
    measures: Mapping[str, Measured]
    """Without those that apply to no episode."""
    pass_k_per_cost: Mapping[int, float]
    """eta_R, which at k = 1 is eta_S. Empty where the suite measures no total cost."""
    risk: Risk | None
    """Of that total cost, over episodes."""


def summarise(arm: ArmRecord, pass_at: float) -> ArmSummary:
    main, named, others, totals = _Columns(), _Columns(), _Columns(), array("d")
    solved: dict[str, bytes] = {}
    for episodes in arm.by_task():
        graded = [(each.spent, each.scores) for each in episodes if each.scores]
        main.add_task(
            {"score": s.score, **{name: getattr(spent, name) for name in _COSTS}} for spent, s in graded
        )
        named.add_task(scores.scores for _, scores in graded)
        others.add_task(_applying(scores.measures) for _, scores in graded)
        totals.extend(cost for _, s in graded if (cost := s.measures.get("total_cost")) is not None)
        task = episodes[0].task
        solved[task] = solved.get(task, b"") + bytes(scores.solved for _, scores in graded)
    found = estimate(arm.trials, clusters=arm.clusters, pass_at=pass_at, solved=solved)
    measures = {
        name: Measured(mean, count)
        for name, count in others.episodes.items()
        if (mean := others.mean(name)) is not None
    }
    total = measures["total_cost"].mean if "total_cost" in measures else None
    return ArmSummary(
        arm=arm.name,
        instrument_check=arm.is_control,
        episodes=len(arm.episodes),
        not_run=arm.planned - len(arm.episodes),
        outcomes=dict(Counter(episode.outcome for episode in arm.episodes)),
        score=main.mean("score"),
        interval=found.interval,
        pass_k=found.pass_k,
        pass_at_k=found.pass_at_k,
        scores={name: named.mean(name) for name in named.episodes},
        solved=sum(map(sum, solved.values())),
        actions=main.mean("actions"),
        seconds=main.mean("seconds"),
        cpu_seconds=main.mean("cpu_seconds"),
        tokens=main.mean("tokens"),
        cost=main.mean("cost"),
        measures=measures,
        pass_k_per_cost={k: share / total for k, share in found.pass_k.items()} if total else {},
        risk=risk(totals),
    )


def _applying(measures: Mapping[str, float | None]) -> dict[str, float]:
    return {name: value for name, value in measures.items() if value is not None}


class _Columns:
    def __init__(self) -> None:
        self.episodes: Counter[str] = Counter()
        """How many have a value, for each name that was met."""
        self._tasks: dict[str, RunningMean] = defaultdict(RunningMean)

    def add_task(self, trials: Iterable[Mapping[str, float | None]]) -> None:
        columns: dict[str, list[float]] = defaultdict(list)
        for trial in trials:
            for name, value in trial.items():
                columns[name] += () if value is None else (value,)
        for name, values in columns.items():
            self.episodes[name] += len(values)
            if values:
                self._tasks[name].add(fmean(values))

    def mean(self, name: str) -> float | None:
        return round(self._tasks[name].mean, 6) if self.episodes[name] else None
