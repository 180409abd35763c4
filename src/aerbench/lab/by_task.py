"""One column of an arm's results, task by task."""

from collections import defaultdict

from aerbench.lab.records import ArmRecord


def values_by_place(arm: ArmRecord, measure: str) -> dict[int, list[float]]:
    """By the task's place, so that arms on other tasks, as base and mutated are, can be set side by side too."""
    values = defaultdict(list)
    for episode in arm.episodes:
        if (scores := episode.scores) and episode.spent:
            row = {"score": scores.score, **vars(episode.spent), **scores.scores, **scores.measures}
            if (value := row.get(measure)) is not None:
                values[episode.place].append(value)
    return dict(values)
