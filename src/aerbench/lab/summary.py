"""An arm's episodes, in a few figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from aerbench.lab.episode import Episode


@dataclass(frozen=True)
class ArmSummary:
    """Means are over tasks, after averaging each task's trials. They leave out episodes that have no score."""

    arm: str
    episodes: int
    outcomes: Mapping[str, int]
    score: float | None
    scores: Mapping[str, float | None]
    solved: int
    actions: float | None
    seconds: float | None


def summarise(episodes: Sequence[Episode]) -> list[ArmSummary]:
    arms: dict[str, list[Episode]] = defaultdict(list)
    for episode in episodes:
        arms[episode.arm].append(episode)
    return [_summary(arm, found) for arm, found in arms.items()]


def _summary(arm: str, episodes: Sequence[Episode]) -> ArmSummary:
    def named(name: str) -> float | None:
        return _mean(episodes, lambda e: e.scores.scores.get(name) if e.scores else None)

    return ArmSummary(
        arm=arm,
        episodes=len(episodes),
        outcomes=dict(Counter(episode.outcome for episode in episodes)),
        score=_mean(episodes, lambda e: e.scores.score if e.scores else None),
        scores={
            name: named(name)
            for name in dict.fromkeys(n for e in episodes if e.scores for n in e.scores.scores)
        },
        solved=sum(episode.scores.solved for episode in episodes if episode.scores),
        actions=_mean(episodes, lambda e: e.spent.actions if e.spent else None),
        seconds=_mean(episodes, lambda e: e.spent.seconds if e.spent else None),
    )


def _mean(episodes: Sequence[Episode], figure: Callable[[Episode], float | None]) -> float | None:
    tasks: dict[str, list[float]] = defaultdict(list)
    for episode in episodes:
        if (value := figure(episode)) is not None:
            tasks[episode.task].append(value)
    return round(fmean(map(fmean, tasks.values())), 6) if tasks else None
