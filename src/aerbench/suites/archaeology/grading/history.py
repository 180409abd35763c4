"""The measures that take snapshots: when things were first right, and how long mistakes lasted."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median

from aerbench.blueprint.tracer import Tracer
from aerbench.core.snapshots import Snapshot
from aerbench.suites.archaeology.grading.claims import Claim, Claims
from aerbench.suites.archaeology.grading.conduct import Conduct
from aerbench.suites.archaeology.grading.credit import Measures, share
from aerbench.suites.archaeology.grading.likeness import shape_of
from aerbench.suites.archaeology.grading.reference import OUTPUT, Item, Reference
from aerbench.suites.archaeology.hypotheses import screen_difference

WORKING = 0.8
"""The fidelity of a reimplementation that works."""
_MILESTONES = {"first_field": "representation", "first_rule": "judgment", "reimplementation": "fidelity"}
_REPLAY_STEPS = 1_000_000
"""For each snapshot, on the experiments that follow it."""


@dataclass(frozen=True)
class Stage:
    moment: Snapshot
    claims: Claims
    scores: Mapping[str, float | None]


@dataclass(frozen=True)
class _Error:
    """One wrong answer on one item, from the stage that first gave it to the first that didn't."""

    item: Item
    claim: Claim
    first: int
    gone: int | None


def history_measures(
    reference: Reference, conduct: Conduct, stages: Sequence[Stage], refuted: Collection[Hashable]
) -> Measures:
    """The last stage is what was handed in. `refuted` are the shapes that its graph records as such."""
    errors = list(_errors(stages))
    withdrawn = [error for error in errors if error.gone is not None]
    answers = [(error.item, error.claim.answer) for error in errors]
    dropped = {(error.item, error.claim.answer) for error in withdrawn}
    contradicted = cache(lambda first: _first_contradictions(reference, conduct, stages[first]))
    latencies = [
        number - stages[error.first].moment.actions
        for error in errors
        if (number := contradicted(error.first).get(error.item))
    ]
    lives = [stages[error.gone or -1].moment.actions - stages[error.first].moment.actions for error in errors]
    recorded = [_is_recorded(stages[error.first].claims, error.claim, refuted) for error in withdrawn]
    return {
        **dict(_milestones(stages)),
        "falsification_latency": median(latencies) if latencies else None,
        "error_half_life": median(lives) if lives else None,
        "standing_errors": share(len(errors) - len(withdrawn), len(stages[-1].claims.items)),
        "repeated_errors": share(sum(answers.count(answer) > 1 for answer in dropped), len(dropped)),
        "errors_recorded": share(sum(recorded), len(recorded)),
    }


def _milestones(stages: Sequence[Stage]) -> Iterator[tuple[str, float | None]]:
    for name, score in _MILESTONES.items():
        least = WORKING if score == "fidelity" else 0
        reached = (each.moment for each in stages if (value := each.scores[score]) and value >= least)
        moment = next(reached, None)
        yield f"seconds_to_{name}", moment.seconds if moment else None
        yield f"actions_to_{name}", moment.actions if moment else None


def _errors(stages: Sequence[Stage]) -> Iterator[_Error]:
    standing: dict[tuple[Item, int], tuple[Claim, int]] = {}
    for place, stage in enumerate(stages):
        wrong = {(item, claim.answer): claim for item, claim in stage.claims.items.items() if not claim.right}
        for key in [key for key in standing if key not in wrong]:
            yield _Error(key[0], *standing.pop(key), place)
        standing = {key: (claim, place) for key, claim in wrong.items()} | standing
    yield from (_Error(item, claim, first, None) for (item, _), (claim, first) in standing.items())


def _is_recorded(claims: Claims, claim: Claim, refuted: Collection[Hashable]) -> bool:
    program = claims.spec.program
    entries = (program.fields[e] if isinstance(e, str) else program.blueprint.rules[e] for e in claim.entries)
    return any(shape_of(entry) in refuted for entry in entries)


def _first_contradictions(reference: Reference, conduct: Conduct, stage: Stage) -> dict[Item, int]:
    """For each wrong item, the first later experiment in which its entries get a variable of that item wrong."""
    program, truth = stage.claims.spec.program, reference.truth
    wrong = {item: claim for item, claim in stage.claims.items.items() if not claim.right}
    owners: dict[str, list[str]] = defaultdict(list, {OUTPUT: list(program.blueprint.inputs)})
    for item, claim in stage.claims.items.items():
        owners[item.name] += [entry for entry in claim.entries if isinstance(entry, str)]
    tracer, found = Tracer(program, _REPLAY_STEPS), dict[Item, int]()
    for number, run in conduct.runs.items():
        if number <= stage.moment.actions or run.status or not tracer.steps_left or len(found) == len(wrong):
            continue
        tracer.changes.clear()
        if (predicted := reference.family.predict(tracer, run.invocation)) is None:
            continue
        missed = reference.apart(run.invocation, predicted, run.changed)
        for item in wrong.keys() - found.keys():
            if item.rule is not None:
                targets = missed & {OUTPUT, *truth.writes(item.rule)}
                shows = not wrong[item].entries.isdisjoint(
                    tracer.behind([n for t in targets for n in owners[t]])
                )
            elif predicted:
                shows = item.name in missed
            else:
                shows = any(
                    screen_difference(program.fields[n], tracer, run.stdout) for n in owners[item.name]
                )
            if shows:
                found[item] = number
    return found
