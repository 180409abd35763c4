"""What each rung adds to the one below it, and what each module is worth to G7."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aerbench.agents.runtimes import RUNGS
from aerbench.lab.ladder.claims import Contrast
from aerbench.lab.ladder.effects import Arms, Effect
from aerbench.lab.ladder.hypotheses import AXES, is_better_low
from aerbench.stats.estimates import estimate
from aerbench.stats.tradeoffs import pareto_front
from aerbench.suites.worlds.families import FAMILIES, LONG_FAMILIES

_ABLATED = {
    "a1": ("memory", "later_search_cost"),
    "a2": ("failure memory", "repeated_failure_rate"),
    "a3": ("goal write-back", "revision_rate"),
    "a4-always": ("the expansion router", "efficiency"),
    "a4-never": ("expansion", "false_commit_rate"),
    "a5": ("the attractor", "return_rate"),
    "a6": ("typed operations", "false_commit_rate"),
    "a7": ("the verifier", "false_done_rate"),
    "a8": ("rollback and compensation", "compensation_quality"),
}
"""What each lacks, and the measure that this is meant to move."""


@dataclass(frozen=True)
class Rung:
    name: str
    arm: str
    score: float
    interval: tuple[float, float]
    reliability: float | None
    total_cost: float | None
    step: Effect | None
    """In score, over the rung below."""
    families: Mapping[str, float]
    on_front: bool | None
    """Of the long families' means, on the five axes. Two rungs are compared on those that both have."""


@dataclass(frozen=True)
class Worth:
    module: str
    ablation: str
    score: Effect
    cost: Effect
    own: Effect
    """Each is G7 less the ablation."""


@dataclass(frozen=True)
class Ladder:
    conditions: str
    instrument_check: bool
    rungs: Sequence[Rung]
    modules: Sequence[Worth]
    memory_gain: float | None
    """G_M, in calls an episode."""
    expansion_utility: float | None
    """U_E, in score for a million tokens of expansion."""
    warning: str | None


def ladder_of(arms: Arms) -> Ladder:
    names, first = [name for name in RUNGS if name in arms.records], next(iter(arms.records.values()))
    front = _front(arms, names)
    rungs = [_rung(arms, name, below, front) for name, below in zip(names, [None, *names], strict=False)]
    modules = [
        Worth(
            module, name, *(arms.effect(Contrast(each, "g7", name)) for each in ("score", "total_cost", own))
        )
        for name, (module, own) in _ABLATED.items()
        if {"g7", name} <= arms.records.keys()
    ]
    gain, spent = _gap(arms, "score", "g7", "a4-never"), arms.mean("g7", "expansion_tokens")
    return Ladder(
        " · ".join(first.conditions[name] for name in ("tasks", "model", "protocol"))
        + f" · budget: {first.conditions['budget']}",
        first.is_control,
        rungs,
        modules,
        _gap(arms, "later_search_cost", "a1", "g7"),
        round(1e6 * gain / spent, 6) if gain is not None and spent else None,
        _warning(arms, rungs),
    )


def _rung(arms: Arms, name: str, below: str | None, front: Sequence[str] | None) -> Rung:
    record = arms.records[name]
    found = estimate(record.trials)
    by_family = {family: arms.mean(name, "score", [family]) for family in FAMILIES}
    return Rung(
        name,
        record.name,
        found.mean or 0.0,
        found.interval or (0.0, 1.0),
        arms.mean(name, "reliability"),
        arms.mean(name, "total_cost"),
        arms.effect(Contrast("score", name, below)) if below else None,
        {family: score for family, score in by_family.items() if score is not None},
        None if front is None else name in front,
    )


def _front(arms: Arms, names: Sequence[str]) -> list[str] | None:
    """Pair by pair, or G0, which commits and revises nothing, would take those axes from all the others."""
    means = {
        name: {axis: mean for axis in AXES if (mean := arms.mean(name, axis, LONG_FAMILIES)) is not None}
        for name in names
    }
    if not (names and all("total_cost" in each for each in means.values())):
        return None

    def stands(name: str, other: str) -> bool:
        axes = [axis for axis in means[name] if axis in means[other]]
        points = {each: [means[each][axis] for axis in axes] for each in (name, other)}
        return name in pareto_front(points, [not is_better_low(axis) for axis in axes])

    return [name for name in names if all(stands(name, other) for other in names)]


def _gap(arms: Arms, measure: str, first: str, second: str) -> float | None:
    ours, theirs = arms.values(first, measure), arms.values(second, measure)
    places = ours.keys() & theirs.keys()
    return round(sum(ours[place] - theirs[place] for place in places) / len(places), 6) if places else None


def _warning(arms: Arms, rungs: Sequence[Rung]) -> str | None:
    """G7 wins everywhere if it beats G3 on each family that G3 doesn't solve, and no rung beats it on any.

    Its lead over all the tasks must be measurable too.
    """
    scores = {rung.name: rung.families or {"": rung.score} for rung in rungs}
    if not ({"g3", "g7"} <= scores.keys() and arms.effect(Contrast("score", "g7", "g3")).is_shown):
        return None
    ours, open_to_win = scores["g7"], [family for family, score in scores["g3"].items() if score < 1]
    is_ahead = open_to_win and all(ours.get(family, 0) > scores["g3"][family] for family in open_to_win)
    is_beaten = any(score > ours.get(family, 0) for each in scores.values() for family, score in each.items())
    used, base = arms.mean("g7", "tokens"), arms.mean("g3", "tokens")
    if not is_ahead or is_beaten or not (used and base and used > base):
        return None
    return (
        f"G7 wins everywhere, with {used / base:.1f} times G3's tokens. That may be unequal resources: "
        "run `aer study equal-resources`."
    )
