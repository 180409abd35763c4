"""`aer study`, and the way in which any study is carried out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path

from aerbench.api.options import check_options
from aerbench.api.reporting import REPORT, write_report
from aerbench.core import stored
from aerbench.core.budget import Budget
from aerbench.core.errors import InputError
from aerbench.core.extras import require_extra
from aerbench.core.files import write_durably
from aerbench.core.task import Settings, read_card
from aerbench.lab.agenda import try_mounts
from aerbench.lab.arms import check_model, check_mounts
from aerbench.lab.job import Episode
from aerbench.lab.ladder.analysis import Runtimes
from aerbench.lab.predictions import Judged
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.runner import Plan, run_plan
from aerbench.lab.study import Study
from aerbench.lab.study_choices import Choices
from aerbench.lab.study_file import read_study
from aerbench.lab.summary import ArmSummary
from aerbench.lab.tasks import in_turn
from aerbench.lab.verdicts import ALPHA, Verdict
from aerbench.lab.verdicts_file import VERDICTS, StoredVerdicts
from aerbench.models.pricing import priced
from aerbench.report.html.findings import find
from aerbench.sandbox.toolkits import require_tools
from aerbench.stats.planning import smallest_effect, tasks_needed
from aerbench.suites import suite_named


@dataclass(frozen=True)
class Run:
    folder: Path
    report: Path
    repeatable: bool
    secret_spent: bool
    complete: bool
    """Every episode that the study needs has a score."""
    decided_early: bool
    stopped: str | None
    arms: Sequence[ArmSummary]
    verdicts: Sequence[Verdict]
    predictions: Sequence[Judged]
    runtimes: Runtimes
    episodes: Sequence[Episode]


@dataclass(frozen=True)
class Forecast:
    arms: Sequence[str]
    tasks: int
    trials: int
    episodes: int
    token_ceiling: int
    cost_ceiling: float | None
    """In dollars. None where no model is used, or one has no limit on its cost."""
    smallest_effect: float
    """What a paired comparison finds 8 times in 10, if the tasks' differences have a variance of 1/9."""
    tasks_needed: Mapping[float, int]
    """To find each of some differences, on the same terms."""
    expected_tokens: int | None
    """From the study's `tokens_a_trial`."""
    expected_cost: float | None


def plan_study(
    source: str | PathLike[str],
    *,
    secret: str | None = None,
    jobs: int | None = None,
    max_cost: float | None = None,
    choices: Choices | None = None,
    cluster: str | None = None,
) -> Plan:
    plan = replace(
        read_study(Path(source), choices), secret=secret, jobs=jobs, max_cost=max_cost, cluster=cluster
    )
    if secret is not None and not plan.study.suite:
        raise InputError("the tasks in a folder are already made. Leave out --secret.")
    return plan


def _require_conditions(plan: Plan) -> None:
    suites = plan.suites
    for conditions in {arm.conditions for arm in plan.study.arms}:
        for suite in suites:
            suite_named(suite).require(conditions)
        if plan.cluster is None:
            require_tools(conditions.tools)


def _budgets(suite: str, settings: Settings, count: int) -> list[Budget]:
    of = cache(suite_named(suite).budget)
    return [of(in_turn(settings, place)) for place in range(count)]


def _price(study: Study, tokens: int | None) -> float | None:
    """Nearly all of a tool loop's tokens are input. A thousand are priced, since a long request may cost more."""
    models = {arm.model for arm in study.arms if arm.model}
    if not tokens or len(models) != 1:
        return None
    cost = priced(models.pop(), input_tokens=1000, output_tokens=0).cost
    return None if cost is None else round(cost * tokens / 1000, 2)


def forecast(plan: Plan) -> Forecast:
    _require_conditions(plan)
    study, ceiling, costs = plan.study, 0, []
    for arm in (arm for arm in study.arms if arm.model):
        if study.suite:
            budgets = _budgets(study.suite, arm.settings, study.count)
        else:
            budgets = [read_card(folder).budget for folder in plan.task_folders]
        budgets *= 2 if arm.transfer else 1
        ceiling += study.trials * sum(arm.budget.of(budget).tokens for budget in budgets)
        costs += [arm.budget.of(budget).cost for budget in budgets]
    dollars = study.trials * sum(math.inf if cost is None else cost for cost in costs)
    dollars = dollars if plan.max_cost is None else min(dollars, plan.max_cost)
    alpha = ALPHA / max(1, len(study.comparisons))
    expected = plan.tokens_a_trial and plan.tokens_a_trial * study.count * study.trials
    return Forecast(
        [arm.name for arm in study.arms],
        study.count,
        study.trials,
        study.size,
        ceiling,
        dollars if costs and math.isfinite(dollars) else None,
        round(min(smallest_effect(study.count, alpha=alpha), 1), 4),
        {effect: tasks_needed(effect, alpha=alpha) for effect in (0.2, 0.1, 0.03)},
        expected,
        _price(study, expected),
    )


def check_plan(plan: Plan) -> None:
    check_options(secret=plan.secret, jobs=plan.jobs, max_cost=plan.max_cost)
    for arm in plan.study.arms:
        check_mounts(arm)
    if plan.cluster is not None:
        # The workers check the rest, since the keys, the tools and the sandbox are theirs.
        require_extra("cluster", "--cluster")
        _require_conditions(plan)
        return
    for arm in plan.study.arms:
        check_model(arm, run_has_cost_limit=plan.max_cost is not None)
    _require_conditions(plan)
    try_mounts(plan.study.arms)


def carry_out(plan: Plan, out: str | PathLike[str], progress: Progress = unseen) -> Run:
    """Runs what the folder still lacks, then writes its verdicts and its report."""
    check_plan(plan)
    folder = RunFolder(Path(out))
    with folder.locked():
        finished = run_plan(plan, folder, progress)
        record = finished.record
        findings = find([record])
        verdicts = StoredVerdicts(
            tuple(findings.verdicts),
            finished.decided_early,
            tuple(findings.predictions),
            tuple(findings.runtimes.hypotheses),
        )
        write_durably(folder.path / VERDICTS, stored.dump(verdicts))
        write_report(findings, folder.path / REPORT)
    return Run(
        folder=folder.path,
        report=folder.path / REPORT,
        repeatable=record.card.repeatable,
        secret_spent=record.card.secret_spent,
        complete=finished.decided_early
        or not (finished.stopped or any(each.unscored for each in findings.entrants.values())),
        decided_early=finished.decided_early,
        stopped=finished.stopped,
        arms=[entrant.summary for entrant in findings.entrants.values()],
        verdicts=findings.verdicts,
        predictions=findings.predictions,
        runtimes=findings.runtimes,
        episodes=record.episodes,
    )
