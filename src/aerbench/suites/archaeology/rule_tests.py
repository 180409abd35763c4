"""Turns the probes of every rule into hidden tests."""

from collections import defaultdict
from dataclasses import dataclass, replace

from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.hidden import Behaviour, Check, Step, same_bits
from aerbench.suites.archaeology.probes import Prober, Region, interior

_MAX_WEIGHT = 3


@dataclass
class _Shared:
    """Probes of different rules that one run can serve. Starting a submission costs far more than judging it."""

    command: str
    region: Region
    rules: list[int]


def rule_behaviours(family: Family, examiner: Examiner, stream: Stream) -> list[Behaviour]:
    """One behaviour a rule, weighted by how many variables the rule changes."""
    cases: dict[int, list[int]] = defaultdict(list)
    for shared in _share_runs(examiner, Prober(examiner, stream)):
        world, region = examiner.world, shared.region
        values = {
            field.name: stream.choice(region.values.get(field.name) or interior(world.ranges[field.name]))
            for field in world.variables
        }
        inputs = {
            name: stream.choice(sorted(region.choices.get(name, options)))
            for name, options in world.inputs[shared.command].items()
        }
        case = examiner.record(family.invocation(examiner.file(values), [Step(shared.command, inputs)]))
        for index in shared.rules:
            cases[index].append(case)
    return [_behaviour(examiner, index, cases[index]) for index in sorted(cases)]


def _share_runs(examiner: Examiner, prober: Prober) -> list[_Shared]:
    runs: list[_Shared] = []
    for index, rule in enumerate(examiner.world.blueprint.rules):
        for region in prober.regions(index):
            for run in runs:
                if (
                    run.command == rule.command
                    and index not in run.rules
                    and (both := region.meet(run.region))
                ):
                    run.region = both
                    run.rules.append(index)
                    break
            else:
                runs.append(_Shared(rule.command, region, [index]))
    return runs


def _behaviour(examiner: Examiner, index: int, cases: list[int]) -> Behaviour:
    """A probe judges those of the rule's variables whose outcome the rule explains alone, and the rule's words."""
    blueprint = examiner.world.blueprint
    others = frozenset(range(len(blueprint.rules))) - {index}
    masks = [field.mask for field in blueprint.fields if field.name in examiner.program.writes(index)]
    checks, words = [], set()
    for number in cases:
        case = examiner.cases[number]
        alone = examiner.observe(case.invocation, without=others)
        if mask := sum(mask for mask in masks if same_bits(alone.after, case.after, mask)):
            checks.append(Check(number, mask, topics=(), signed=False))
            silent = examiner.observe(case.invocation, without=frozenset([index]))
            words |= set(case.stdout.splitlines()) - set(silent.stdout.splitlines())
    return Behaviour(
        name=f"rule {blueprint.rules[index].name}",
        weight=min(len(masks), _MAX_WEIGHT),
        checks=tuple(replace(check, topics=tuple(sorted(words))) for check in checks),
        is_rule=True,
    )
