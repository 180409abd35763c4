from typing import Annotated, cast, get_args

from typer import Argument, Option

from aerbench.cli import evolving as shared
from aerbench.cli.flag_groups import Decoding, Options, model_of, with_flag_groups
from aerbench.cli.launch import MaxRunCost
from aerbench.cli.options import AsJson, Jobs, Level, Secret
from aerbench.core.budget import BudgetChange
from aerbench.core.errors import InputError


@with_flag_groups
def command(
    harness: Annotated[
        str, Argument(metavar="HARNESS", help="Where to start: a folder, a file or a rung.")
    ] = "g3",
    *,
    out: shared.Out = None,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="chase, or a baseline: plain, gate, b0, unchanged. Repeatable.  [default: chase]",
        ),
    ] = None,
    rounds: Annotated[int, Option(metavar="T", help="Of proposals, each with a challenge.")] = 3,
    tasks: shared.Tasks = None,
    level: Level = None,
    options: Options,
    model: shared.Model = None,
    decoding: Decoding,
    proposer: shared.Role = None,
    challenger: shared.Role = None,
    role_url: shared.RoleUrl = None,
    splits: Annotated[
        str | None,
        Option(
            metavar="E,D,C,F",
            help="Tasks for evolution, discovery, each confirmation and certification.  [default: 32,32,16,208]",
        ),
    ] = None,
    trials: Annotated[str, Option(metavar="E,D,C,F", help="Trials in each.")] = "2,2,5,3",
    epsilon: Annotated[float, Option(metavar="X", help="The most gain that the archive may destroy.")] = 0.05,
    eta: shared.Eta = None,
    alpha: shared.Alpha = 0.05,
    rule: shared.Rule = "test",
    composition: Annotated[
        str | None,
        Option(metavar="K,RHO", help="K archived transforms compose to B0, losing at most RHO more."),
    ] = None,
    secret: Secret = None,
    jobs: Jobs = None,
    limits: BudgetChange,
    max_run_cost: MaxRunCost = None,
    as_json: AsJson = False,
) -> None:
    """Optimise a harness so that no harmless change of presentation is found to destroy its gain."""
    from aerbench.api.evolving import Setup, plan_evolution
    from aerbench.lab.evolution.terms import Composition, Method

    methods = [name.strip().lower() for given in method or ["chase"] for name in given.split(",")]
    if unknown := [name for name in methods if name not in get_args(Method)]:
        raise InputError(f"unknown method {unknown[0]!r}. Choose from {', '.join(get_args(Method))}.")
    try:
        count, _, excess = (composition or "").partition(",")
        known = None if composition is None else Composition(int(count), float(excess))
    except ValueError:
        raise InputError("--composition takes K,RHO, as in 2,0.05.") from None
    proposing, challenging = shared.role_models(role_url, proposer, challenger)
    setup = Setup(
        tasks=shared.suite_of(tasks, options),
        level=level,
        options=options,
        model=model_of(model, decoding),
        budget=limits,
        challenger=challenging,
        splits=None if splits is None else shared.by_split(splits, "--splits", 4),
        trials=shared.by_split(trials, "--trials", 4),
        eta=eta,
        alpha=alpha,
        rule=rule,
        secret=secret,
        jobs=jobs,
        max_cost=max_run_cost,
    )
    attempt = plan_evolution(
        harness,
        setup,
        methods=cast(list[Method], methods),
        rounds=rounds,
        epsilon=epsilon,
        proposer=proposing,
        composition=known,
    )
    shared.launch(attempt, out, as_json=as_json)
