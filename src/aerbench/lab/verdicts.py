"""Which arm is better, and how sure that is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

from aerbench.core.text import counted
from aerbench.lab.records import ArmRecord
from aerbench.lab.study import CONDITIONS, Planned, Study
from aerbench.stats.estimates import Trials, compare, holm
from aerbench.stats.planning import fewest_tasks
from aerbench.stats.sequential import sequence_interval

ALPHA = 0.05
UNDECIDED = "no measurable difference"


@dataclass(frozen=True, kw_only=True)
class Verdict:
    first: str
    second: str
    verdict: str
    """What `first` is beside `second`: better, worse, no measurable difference, or not measured."""
    tasks: int = 0
    clusters: int | None = None
    """Of those tasks, where some aren't independent."""
    difference: float | None = None
    interval: tuple[float, float] | None = None
    rules_out: float | None = None
    adjusted_p: float | None = None
    differs: tuple[str, ...]
    confounded_by: tuple[str, ...]
    instrument_check: bool

    @property
    def sentence(self) -> str:
        if self.difference is None or self.interval is None:
            return f"{self.first} and {self.second} have no scored task in common."
        low, high = self.interval
        tasks = counted(self.tasks, "task")
        if self.clusters:
            tasks += f" that count as {counted(self.clusters, 'cluster')}"
        figures = f"{self.difference:+.3f}, interval {low:+.3f} to {high:+.3f}, on {tasks}"
        if self.verdict == UNDECIDED:
            claim = f"No measurable difference between {self.first} and {self.second} ({figures})."
        else:
            claim = f"{self.first} is {self.verdict} than {self.second} ({figures})."
        caveat = (
            f" Confounded: they also differ in {', '.join(self.confounded_by)}." if self.confounded_by else ""
        )
        if self.verdict == UNDECIDED and (self.clusters or self.tasks) < (fewest := fewest_tasks(ALPHA)):
            claim += f" A verdict takes at least {fewest}."
        return "Instrument check: " * self.instrument_check + claim + caveat


def verdicts_of(study: Study, arms: Sequence[ArmRecord]) -> list[Verdict]:
    """On the comparisons that the study planned or, if it planned none, on every pair."""
    return judge(arms, study.comparisons or every_pair(arms), sequential=study.stop_early)


def every_pair(arms: Sequence[ArmRecord]) -> list[Planned]:
    """The arms that share tasks, the better first. Each pair's first difference is taken as the intended one."""
    trials = {arm.name: arm.trials for arm in arms}
    ranked = sorted(
        (arm for arm in arms if trials[arm.name]),
        key=lambda arm: -fmean(map(fmean, trials[arm.name].values())),
    )
    return [
        Planned(first.name, second.name, _differing(first, second)[:1])
        for first, second in combinations(ranked, 2)
        if trials[first.name].keys() & trials[second.name].keys()
    ]


def judge(
    arms: Sequence[ArmRecord], planned: Sequence[Planned], *, sequential: bool = False
) -> list[Verdict]:
    """Corrected for the number of comparisons. A study that may stop early needs intervals that allow looking."""
    named = {arm.name: arm for arm in arms}
    trials = {arm.name: arm.trials for arm in arms}
    verdicts = [_unmeasured(named[plan.first], named[plan.second], plan) for plan in planned]
    measured = [n for n, plan in enumerate(planned) if trials[plan.first].keys() & trials[plan.second].keys()]
    pairs = [(trials[planned[n].first], trials[planned[n].second]) for n in measured]
    clusters = {task: cluster for arm in arms for task, cluster in arm.clusters.items()}
    for n, pair in zip(measured, pairs, strict=True):
        gaps = _gaps_by_cluster(*pair, clusters) if clusters or sequential else []
        if any(len(each) > 1 for each in gaps):
            verdicts[n] = replace(verdicts[n], clusters=len(gaps))
        if sequential:
            verdicts[n] = _by_sequence(verdicts[n], gaps, ALPHA / len(planned))
    if sequential:
        return verdicts
    family = [compare(*pair, clusters=clusters) for pair in pairs]
    for n, found in zip(measured, holm(family, ALPHA), strict=True):
        figures = ("verdict", "tasks", "difference", "interval", "rules_out", "adjusted_p")
        verdicts[n] = replace(verdicts[n], **{name: getattr(found, name) for name in figures})
    return verdicts


def _gaps_by_cluster(first: Trials, second: Trials, clusters: Mapping[str, str]) -> list[list[float]]:
    """On the tasks that both have. One with no cluster is its own."""
    gaps: dict[str, list[float]] = {}
    for task, scores in first.items():
        if task in second:
            gaps.setdefault(clusters.get(task, task), []).append(fmean(scores) - fmean(second[task]))
    return list(gaps.values())


def _by_sequence(verdict: Verdict, clustered: Sequence[Sequence[float]], alpha: float) -> Verdict:
    """Each cluster is one draw, whatever its size."""
    gaps = [fmean(each) for each in clustered]
    low, high = sequence_interval(gaps, low=-1, high=1, alpha=alpha)
    word = "better" if low > 0 else "worse" if high < 0 else UNDECIDED
    rules_out = max(-low, high) if word == UNDECIDED else None
    return replace(
        verdict,
        verdict=word,
        tasks=sum(map(len, clustered)),
        difference=fmean(gaps),
        interval=(low, high),
        rules_out=rules_out,
    )


def _unmeasured(first: ArmRecord, second: ArmRecord, plan: Planned) -> Verdict:
    return Verdict(
        first=first.name,
        second=second.name,
        verdict="not measured",
        differs=plan.differs,
        confounded_by=tuple(name for name in _differing(first, second) if name not in plan.differs),
        instrument_check=first.is_control and second.is_control,
    )


def _differing(first: ArmRecord, second: ArmRecord) -> tuple[str, ...]:
    # Having no model at all is part of what an agent is, and not a second difference.
    modelless = any(arm.is_control and arm.conditions["model"] == "none" for arm in (first, second))
    skipped = ("model", "decoding") if modelless else ()
    return tuple(
        name
        for name in CONDITIONS
        if name not in skipped and first.conditions[name] != second.conditions[name]
    )
