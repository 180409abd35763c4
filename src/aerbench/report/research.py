"""Measures across arms: robustness to mutation, the research gap, and the leverage of tools and priors."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, variance

from aerbench.lab.records import ArmRecord
from aerbench.stats.estimates import compare

_EPSILON = 1e-6
_NO_ACTIONS = "actions 0"


@dataclass(frozen=True)
class Robustness:
    """Both scores are raw. The tasks differ, so nothing is paired."""

    base: str
    mutated: str
    base_score: float
    mutated_score: float
    robustness: float
    variance: float | None
    """Of the mutated tasks' scores."""


@dataclass(frozen=True)
class Gain:
    """One arm minus another, task by task."""

    kind: str
    first: str
    second: str
    difference: float
    interval: tuple[float, float] | None
    tasks: int


@dataclass(frozen=True)
class Research:
    robustness: Sequence[Robustness]
    gains: Sequence[Gain]


def research(arms: Sequence[ArmRecord]) -> Research:
    """On the arms that work out programs, which are those with a raw score."""
    arms = [arm for arm in arms if _raw_scores(arm)]
    pairs = [("research gap", *pair) for pair in _active_and_static(arms)]
    for condition, kind in (("tools", "tool leverage"), ("prior", "prior leverage")):
        for group in _alike(arms, condition, lambda _: ""):
            least = min(group, key=lambda arm: arm.conditions.get(condition, ""))
            more = (arm for arm in group if arm.conditions.get(condition) != least.conditions.get(condition))
            pairs += [(kind, arm, least) for arm in more]
    return Research(list(_robustness(arms)), [gain for pair in pairs for gain in _gain(*pair)])


def _raw_scores(arm: ArmRecord) -> list[float]:
    """One for each task."""
    tasks = defaultdict(list)
    for episode in arm.episodes:
        if episode.scores and (raw := episode.scores.measures.get("raw_score")) is not None:
            tasks[episode.task].append(raw)
    return list(map(fmean, tasks.values()))


def _alike(arms: Sequence[ArmRecord], condition: str, rest: Callable[[str], str]) -> list[list[ArmRecord]]:
    """In groups that differ in nothing but this condition, and agree on the `rest` of it."""
    groups: dict[Hashable, list[ArmRecord]] = defaultdict(list)
    for arm in arms:
        conditions: Mapping[str, str] = {**arm.conditions, condition: rest(arm.conditions.get(condition, ""))}
        groups[frozenset(conditions.items())].append(arm)
    return list(groups.values())


def _robustness(arms: Sequence[ArmRecord]) -> Iterator[Robustness]:
    for group in _alike(arms, "tasks", lambda tasks: tasks.replace(" base", "")):
        if base := next((arm for arm in group if " base" in arm.conditions["tasks"]), None):
            known = fmean(_raw_scores(base))
            for arm in (arm for arm in group if " base" not in arm.conditions["tasks"]):
                scores = _raw_scores(arm)
                mean, spread = fmean(scores), variance(scores) if scores[1:] else None
                yield Robustness(
                    base.name, arm.name, known, mean, 1 - (known - mean) / (known + _EPSILON), spread
                )


def _active_and_static(arms: Sequence[ArmRecord]) -> Iterator[tuple[ArmRecord, ArmRecord]]:
    """An agent beside itself with no actions, and the investigator beside the built-in agent that makes none."""

    def other_limits(budget: str) -> str:
        limits = budget.removeprefix("the task's own").split(", ")
        return ", ".join(limit for limit in limits if not limit.startswith("actions"))

    for group in _alike(arms, "budget", other_limits):
        static = [arm for arm in group if _NO_ACTIONS in arm.conditions["budget"].split(", ")]
        yield from ((arm, first) for first in static[:1] for arm in group if arm not in static)
    for group in _alike(arms, "agent", lambda _: ""):
        named = {arm.conditions["agent"]: arm for arm in reversed(group)}
        if named.keys() >= {"investigator", "static"}:
            yield named["investigator"], named["static"]


def _gain(kind: str, first: ArmRecord, second: ArmRecord) -> Iterator[Gain]:
    found = compare(first.trials, second.trials, clusters=first.clusters)
    if found.difference is not None:
        yield Gain(kind, first.name, second.name, found.difference, found.interval, found.tasks)
