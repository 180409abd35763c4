"""What the baseline's episodes show."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from aerbench.core.audit import Baseline
from aerbench.core.certificate import FLOOR
from aerbench.core.model import ModelSpec
from aerbench.lab.audit.checks import Finding, unmeasured
from aerbench.lab.job import Episode
from aerbench.lab.study import Arm
from aerbench.stats.estimates import compare

SOLVER, TWIN, READER = "solver", "twin", "reader"
_PLAIN_LEAD = 0.5
"""No test can tell anything from two tasks, so a lead of this size needs none."""
_NOISE = 0.02
_NO_SOLVER = "the suite names no solver that runs without a model"


def solver_arm(baseline: Baseline, name: str = SOLVER) -> Arm:
    """With no solver, a guess stands in, for the checks that any agent will do for."""
    model = ModelSpec(baseline.model) if baseline.model else None
    return Arm(name, agent=baseline.solver or "random", model=model)


def first_arms(baseline: Baseline) -> list[Arm]:
    return [solver_arm(baseline), solver_arm(baseline, TWIN), Arm(READER, agent=baseline.reader)]


def judge_experiments(baseline: Baseline, episodes: Sequence[Episode]) -> Finding:
    if baseline.solver is None:
        return unmeasured(_NO_SOLVER)
    acting, reading = (_mean(episodes, arm) for arm in (SOLVER, READER))
    verdict = compare(_scores(episodes, SOLVER), _scores(episodes, READER)).verdict
    leads = verdict == "better" or acting - reading >= _PLAIN_LEAD
    detail = f"{baseline.solver} scores {acting:.3f}, and {baseline.reader} {reading:.3f}"
    return Finding(leads and reading <= FLOOR, acting - reading, detail)


def judge_difficulty(baseline: Baseline, by_level: Mapping[int, Sequence[Episode]]) -> Finding:
    """A level is harder where the solver scores less or, scoring the same, needs more actions."""
    if baseline.solver is None:
        return unmeasured(_NO_SOLVER)
    if len(by_level) < 2:
        return unmeasured("only one level was tried")
    steps = {
        level: (
            _mean(some, SOLVER),
            fmean(each.spent.actions for each in some if each.spent and each.arm == SOLVER),
        )
        for level, some in sorted(by_level.items())
    }
    rises = [
        score < before - _NOISE or (score <= before + _NOISE and actions > fewer)
        for (before, fewer), (score, actions) in pairwise(steps.values())
    ]
    shown = (
        f"level {level}: {score:.3f} in {actions:,.0f} actions" for level, (score, actions) in steps.items()
    )
    return Finding(all(rises), fmean(rises), f"the share of steps that rise; {'; '.join(shown)}")


def judge_tie(episodes: Sequence[Episode]) -> Finding:
    """A few tasks rule out little by a test alone, so the two must also be close on every task."""
    if not (_mean(episodes, SOLVER) or _mean(episodes, TWIN)):
        return unmeasured("the agent that runs without a model scores 0, so a tie would show nothing")
    first, second = _scores(episodes, SOLVER), _scores(episodes, TWIN)
    gap, verdict = (
        max(abs(first[task][0] - second[task][0]) for task in first),
        compare(first, second).verdict,
    )
    return Finding(
        gap <= _NOISE and verdict not in ("better", "worse"), gap, f"the widest gap on a task; {verdict}"
    )


def _scores(episodes: Sequence[Episode], arm: str) -> dict[str, list[float]]:
    return {each.task: [each.scores.score] for each in episodes if each.arm == arm and each.scores}


def _mean(episodes: Sequence[Episode], arm: str) -> float:
    return fmean(each.scores.score for each in episodes if each.arm == arm and each.scores)
