"""Carries out an evolution or a challenge in its folder."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.core.files import into, write_durably, write_tree
from aerbench.core.keys import Key
from aerbench.core.machine import cores
from aerbench.core.presentation import Audited
from aerbench.core.protocols import Executor
from aerbench.core.task import Task
from aerbench.lab.agenda import hidden_from
from aerbench.lab.evolution.certificate import certify
from aerbench.lab.evolution.challenging import Court
from aerbench.lab.evolution.evaluator import Evaluator, Grid
from aerbench.lab.evolution.exposure import parts_of
from aerbench.lab.evolution.folder import RESULT, Folder, open_folder
from aerbench.lab.evolution.gains import Gains, figure, mean
from aerbench.lab.evolution.lineage import CLEAN, Lineage
from aerbench.lab.evolution.model_roles import ModelChallenger, ModelProposer
from aerbench.lab.evolution.results import Outcome, Result
from aerbench.lab.evolution.roles import Challenger, Proposer
from aerbench.lab.evolution.search.challenger import SearchChallenger
from aerbench.lab.evolution.search.proposer import SearchProposer
from aerbench.lab.evolution.splits import Splits, planned, shortfalls
from aerbench.lab.evolution.terms import RELEASED, Contender, Protocol, Terms
from aerbench.lab.pool import LocalPool, Threads
from aerbench.lab.progress import Progress
from aerbench.lab.runner import WAITING_JOBS
from aerbench.lab.spending import Spending
from aerbench.lab.tasks import draws_of, make_task
from aerbench.suites import suite_named
from aerbench.transforms.written.firewall import Rejected


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """The terms, and what may change from one attempt at them to the next."""

    terms: Terms
    secret: str | None = None
    task_folders: Sequence[Path] = ()
    jobs: int | None = None
    max_cost: float | None = None


def drive(attempt: Attempt, out: Path, progress: Progress) -> Result:
    terms = attempt.terms
    width, workers = attempt.jobs or cores(), ExitStack()
    pool = workers.enter_context(LocalPool(min(width, cores()) if terms.is_paid else width))
    # The workers are forked before the folder opens, so that none inherits the database. They also end before it
    # closes, so that none writes in a folder that is being cleared away.
    with workers, open_folder(out, terms, attempt.secret) as folder, workers:
        spending = Spending(folder.private / "spending", attempt.max_cost)
        hidden = hidden_from(terms.arms, [out, *attempt.task_folders])
        executor: Executor = Threads(attempt.jobs or WAITING_JOBS) if terms.is_paid else pool
        evaluator = Evaluator(folder, executor, spending if terms.is_paid else None, hidden, progress)
        size = len(terms.task_ids) or None
        if size is not None and planned(terms) > size:
            raise InputError(
                f"the splits take {planned(terms):,} tasks, and there are {size:,}. Change --splits."
            )
        splits = Splits(terms, folder, _source(attempt, folder.key, size, pool, progress))
        challenger: Challenger = SearchChallenger(is_wide=terms.challenged is None)
        if terms.challenger:
            challenger = ModelChallenger(terms.challenger, folder.private / "challenger", hidden, spending)
        try:
            court = Court(terms, evaluator, splits, challenger)
            result = (
                _challenged(court)
                if terms.challenged
                else _evolved(court, partial(_proposer, court, spending))
            )
        finally:
            spending.halt()
        result = replace(result, repeatable=attempt.secret is not None or size is not None)
        write_tree(
            out,
            {
                _file_of(each.frozen or ""): each.code.encode()
                for each in result.challenges
                if each.confirmed and each.code
            },
        )
        write_durably(out / RESULT, stored.dump(result))
    return result


def _file_of(transform: str) -> str:
    return f"transforms/{transform.replace(':', '-')[:200]}.py"


def _source(
    attempt: Attempt, key: Key, size: int | None, pool: Executor, progress: Progress
) -> Callable[[range], Sequence[Task]]:
    """Tasks by their place. Those of a table or a folder are in an order that the secret draws."""
    terms, made = attempt.terms, dict[str, Task]()
    order = key.stream("splits").shuffled(range(size or 0))

    def tasks_at(places: range) -> Sequence[Task]:
        if not terms.suite:
            return [Task.load(attempt.task_folders[order[place]]) for place in places]
        drawn = draws_of(terms.suite, terms.original.arm.settings, size or places.stop, key) if places else []
        draws = [drawn[order[place] if size else place] for place in places]
        if missing := [draw for draw in draws if draw.id not in made]:
            made.update(
                (task.card.id, task)
                for task in progress(pool.map(make_task, missing), len(missing), "Generating tasks")
            )
        return [made[draw.id] for draw in draws]

    return tasks_at


def _proposer(court: Court, spending: Spending, method: str) -> Proposer:
    folder, model = court.evaluator.folder, court.terms.proposer
    if model:
        return ModelProposer(model, folder.private / f"proposer-{method}", court.evaluator.hidden, spending)
    return SearchProposer(folder.key.child("proposer"))


def _result(court: Court, confirmed: Sequence[Protocol]) -> Result:
    terms, folder = court.terms, court.evaluator.folder
    return Result(
        tasks=terms.suite or "ready-made tasks",
        model=next((arm.model.name for arm in terms.arms[::-1] if arm.model), None),
        original=terms.original.name,
        instrument_check=terms.is_instrument_check,
        repeatable=False,
        episodes=len(folder.scores),
        tokens=folder.tokens,
        confirmed=tuple(each.name for each in confirmed),
        problems=shortfalls(terms),
    )


def _challenged(court: Court) -> Result:
    assert court.terms.challenged
    challenge, confirmed = court.challenge(court.terms.challenged)
    return replace(_result(court, [confirmed] if confirmed else []), challenge=challenge)


def _evolved(court: Court, proposer: Callable[[str], Proposer]) -> Result:
    """Every method has chosen its harness before the certification set opens, once for all of them."""
    terms, evaluator = court.terms, court.evaluator
    lineages = [Lineage(method, court, proposer(method)) for method in terms.methods]
    rounds = [each.play() for each in lineages]
    chosen = {each.method: each.chosen() for each in lineages}
    found = [protocol for each in lineages for protocol in each.archive]
    split, opening = court.splits.certification(list(chosen.values()), found)
    archive, problems = [], []
    for protocol in found:
        try:
            evaluator.surfaces(split, protocol)
            archive.append(protocol)
        except Rejected as reason:
            problems.append(f"On a certification task {reason} The certificate leaves it out.")
    clean = [CLEAN] * isinstance(suite_named(split.tasks[0].card.suite), Audited)
    grid = evaluator.scores(split, [terms.original, *chosen.values()], [RELEASED, *archive, *clean])
    outcomes = []
    for lineage, played in zip(lineages, rounds, strict=True):
        harness = chosen[lineage.method]
        gains = Gains(grid, harness, terms.original)
        outcome = Outcome(
            lineage.method,
            harness.name,
            tuple(played),
            tuple(map(gains.under, [RELEASED, *archive])),
            gains.under(CLEAN) if clean else None,
            round(lineage.gain(harness) - mean(gains.gain(RELEASED)), 6),
            None,
            certify(gains, archive, terms.alpha, terms.composition),
        )
        outcomes.append(
            _beside_chase(outcome, gains, grid, chosen.get("chase"), clean or [RELEASED, *archive])
        )
        _keep(evaluator.folder, {**lineage.harnesses, lineage.method: harness})
    result = _result(court, found)
    return replace(
        result,
        outcomes=tuple(outcomes),
        certification_opened=opening.time,
        problems=(*result.problems, *problems),
    )


def _beside_chase(
    outcome: Outcome, gains: Gains, grid: Grid, chase: Contender | None, protocols: Sequence[Protocol]
) -> Outcome:
    if chase is None or outcome.method == "chase":
        return outcome
    hardest = min(protocols, key=lambda each: mean(gains.gain(each)))
    return replace(outcome, behind_chase=figure(grid.of(chase, hardest) - grid.of(gains.harness, hardest), 1))


def _keep(folder: Folder, harnesses: dict[str, Contender]) -> None:
    for name, harness in harnesses.items():
        if parts := parts_of(harness):
            write_tree(folder.path, into(f"harnesses/{name}", parts.files))
