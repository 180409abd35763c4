"""Turns the probes of every rule into hidden tests."""

from collections import defaultdict
from dataclasses import dataclass

from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.hidden import Behaviour, Case, Check, Step, behaviour_name, same_bits
from aerbench.suites.archaeology.probes import Prober, Region, interior

_MAX_WEIGHT = 3


@dataclass
class _Shared:
    """Probes of different rules that one run can serve. Starting a submission costs far more than judging it."""

    command: str
    region: Region
    rules: list[int]


@dataclass(frozen=True)
class _Probe:
    number: int
    case: Case
    alone: Case
    """With this rule and no other."""
    lacking: Case
    """With every rule but this one."""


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


def _behaviour(examiner: Examiner, index: int, numbers: list[int]) -> Behaviour:
    blueprint = examiner.world.blueprint
    others = frozenset(range(len(blueprint.rules))) - {index}
    probes = [
        _Probe(
            number,
            case,
            examiner.observe(case.invocation, others),
            examiner.observe(case.invocation, frozenset([index])),
        )
        for number in numbers
        for case in [examiner.cases[number]]
    ]
    masks = [field.mask for field in blueprint.fields if field.name in examiner.program.writes(index)]
    judged: dict[int, int] = defaultdict(int)
    for mask in masks:
        for probe in _judges(probes, mask):
            judged[probe.number] |= mask
    words = {
        line for p in probes for line in set(p.case.stdout.splitlines()) - set(p.lacking.stdout.splitlines())
    }
    return Behaviour(
        name=behaviour_name(blueprint.rules[index]),
        weight=min(len(masks), _MAX_WEIGHT),
        checks=tuple(Check(n, judged[n], tuple(sorted(words)), signed=False) for n in sorted(judged)),
        is_rule=True,
    )


def _judges(probes: list[_Probe], mask: int) -> list[_Probe]:
    """The probes on which the rule alone explains a variable, so that no other rule's mistake can cost this one.

    Where none of those shows the rule's effect, all probes judge it: passing a wrong rule would be worse.
    """
    clean = [probe for probe in probes if same_bits(probe.alone.after, probe.case.after, mask)]
    shows_effect = any(not same_bits(probe.lacking.after, probe.case.after, mask) for probe in clean)
    return clean if shows_effect else probes
