"""`aer evolve` and `aer challenge`."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

from aerbench.agents import agent_named, names_a_harness
from aerbench.api.options import check_options
from aerbench.api.reporting import REPORT
from aerbench.api.running import arms_of, plan_run
from aerbench.core import stored
from aerbench.core.budget import BudgetChange
from aerbench.core.command_text import command_label
from aerbench.core.errors import InputError
from aerbench.core.files import write_durably
from aerbench.core.keys import Key
from aerbench.core.model import ModelSpec
from aerbench.core.presentation import Audited
from aerbench.core.task import read_card
from aerbench.lab.agenda import try_mounts
from aerbench.lab.arms import check_model, check_mounts
from aerbench.lab.evolution.driving import Attempt, drive
from aerbench.lab.evolution.exposure import parts_of
from aerbench.lab.evolution.results import Result
from aerbench.lab.evolution.splits import GENERATED, TRIALS, shares_of
from aerbench.lab.evolution.terms import BySplit, Composition, Contender, Method, Protocol, Rule, Terms
from aerbench.lab.presenting import read_transforms
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.tasks import draws_of, size_of
from aerbench.models.scripted.faults import is_scripted
from aerbench.report.html.evolution_page import render_evolution
from aerbench.suites import suite_named
from aerbench.transforms import require_transforms

_SCRIPTED = ModelSpec("scripted/careful")
_ANY_KEY = Key.from_secret("any")
"""A table's tasks are the same under every secret."""


@dataclass(frozen=True)
class Command:
    """An outside agent."""

    line: str
    mounts: Sequence[Path] = ()


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What the two commands share."""

    tasks: str | PathLike[str] = "syn-ledger"
    level: int | None = None
    options: Mapping[str, object] = field(default_factory=dict)
    model: ModelSpec | None = None
    """The fixed one. Without it a harness runs on the scripted model."""
    budget: BudgetChange = field(default_factory=BudgetChange)
    challenger: ModelSpec | None = None
    splits: BySplit | None = None
    trials: BySplit = TRIALS
    eta: float | None = None
    alpha: float = 0.05
    rule: Rule = "test"
    secret: str | None = None
    jobs: int | None = None
    max_cost: float | None = None


def plan_challenge(
    harness: str | Command, against: str | Command, setup: Setup, *, transforms: Sequence[str] = ()
) -> Attempt:
    """With `transforms`, those are tried in place of a challenger's."""
    if transforms and setup.challenger:
        raise InputError("--transform takes the challenger's place. Leave out one of the two.")
    offered = []
    for given in dict.fromkeys(transforms):
        names, written = read_transforms([given])
        require_transforms(names)
        offered.append(Protocol(written[0].name if written else given, names, written))
    if len({each.name for each in offered}) < len(offered) or not all(each.transforms for each in offered):
        raise InputError("each --transform needs a name of its own, and `none` is no transform.")
    attempt = _attempt([against, harness], setup, 1)
    return replace(attempt, terms=replace(attempt.terms, offered=tuple(offered)))


def plan_evolution(
    harness: str,
    setup: Setup,
    *,
    methods: Sequence[Method] = ("chase",),
    rounds: int = 3,
    epsilon: float = 0.05,
    proposer: ModelSpec | None = None,
    composition: Composition | None = None,
) -> Attempt:
    attempt = _attempt([harness], setup, rounds)
    terms = attempt.terms
    if parts_of(terms.original) is None:
        raise InputError(
            f"{harness} is no harness, so it can't be edited. Give a rung such as g3, a file or a folder."
        )
    suite = terms.suite or read_card(attempt.task_folders[0]).suite
    if "b0" in methods and not isinstance(suite_named(suite), Audited):
        raise InputError(
            f"{suite} has no protocol that is known to be free of shortcuts. Leave out --method b0."
        )
    _check_role(proposer, setup, terms)
    changes = replace(
        terms,
        methods=tuple(dict.fromkeys(methods)),
        epsilon=epsilon,
        proposer=proposer,
        composition=composition,
    )
    return replace(attempt, terms=changes)


def usual_folder(attempt: Attempt) -> Path:
    """It follows from the terms, so the same command resumes and an edited harness begins afresh."""
    terms = attempt.terms
    digest = hashlib.sha256(stored.dump(terms.shareable) + repr(attempt.secret).encode()).hexdigest()[:8]
    return Path("runs", f"{'challenge' if terms.challenged else 'evolution'}-{digest}")


def carry_through(attempt: Attempt, out: str | PathLike[str], progress: Progress = unseen) -> Result:
    """Runs what the folder still lacks, and writes its report."""
    try_mounts(attempt.terms.arms)
    result = drive(attempt, Path(out), progress)
    write_durably(Path(out, REPORT), render_evolution(result))
    return result


def _attempt(agents: Sequence[str | Command], setup: Setup, rounds: int) -> Attempt:
    check_options(secret=setup.secret, jobs=setup.jobs, max_cost=setup.max_cost)
    contenders = [_contender(agent, setup) for agent in agents]
    plan = plan_run(setup.tasks, [each.arm for each in contenders], level=setup.level, options=setup.options)
    original, *others = (
        replace(each, arm=arm) for each, arm in zip(contenders, plan.study.arms, strict=True)
    )
    study = plan.study
    ids = study.task_ids
    if study.suite and (size := size_of(study.suite, original.arm.settings)):
        ids = tuple(draw.id for draw in draws_of(study.suite, original.arm.settings, size, _ANY_KEY))
    sizes = setup.splits or (shares_of(len(ids), rounds, evolves=not others) if ids else GENERATED)
    terms = Terms(
        suite=study.suite,
        task_ids=ids,
        original=original,
        challenged=others[0] if others else None,
        rounds=rounds,
        tasks=replace(sizes, evolution=0, certification=0) if others else sizes,
        trials=setup.trials,
        eta=(0.075 if study.suite == "documents" else 0.05) if setup.eta is None else setup.eta,
        alpha=setup.alpha,
        rule=setup.rule,
        challenger=setup.challenger,
    )
    for arm in terms.arms:
        check_mounts(arm)
        check_model(arm, run_has_cost_limit=setup.max_cost is not None)
    _check_role(setup.challenger, setup, terms)
    return Attempt(
        terms=terms,
        secret=setup.secret,
        task_folders=plan.task_folders,
        jobs=setup.jobs,
        max_cost=setup.max_cost,
    )


def _check_role(model: ModelSpec | None, setup: Setup, terms: Terms) -> None:
    if model and is_scripted(model):
        raise InputError(
            "the scripted model can't propose or challenge. Leave the option out, for the search."
        )
    if model:
        check_model(replace(terms.original.arm, model=model), run_has_cost_limit=setup.max_cost is not None)


def _contender(agent: str | Command, setup: Setup) -> Contender:
    if isinstance(agent, Command):
        models = [setup.model] if setup.model else []
        (arm,) = arms_of(command=agent.line, mounts=agent.mounts, models=models, budget=setup.budget)
        return Contender(command_label(agent.line), replace(arm, name=command_label(agent.line)))
    takes_model = names_a_harness(agent) or agent_named(agent).needs_model
    (arm,) = arms_of([agent], models=[setup.model or _SCRIPTED] * takes_model, budget=setup.budget)
    contender = Contender(arm.name, arm)
    if parts := parts_of(contender):
        return contender.edited(arm.name, parts)
    return replace(contender, arm=replace(arm, name=arm.agent_in_words))
