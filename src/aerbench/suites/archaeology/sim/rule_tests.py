"""Turns the probes of every rule into hidden tests."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from aerbench.blueprint import Rule
from aerbench.blueprint.rig import State
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour, Check, Kind, rule_behaviour
from aerbench.suites.archaeology.keyed.keyboard import PATH, on
from aerbench.suites.archaeology.sim.probes import Prober, Region
from aerbench.suites.archaeology.world import interior

_MAX_WEIGHT = 3


@dataclass
class _Shared:
    """Probes of different rules that one run can serve. Starting a submission costs far more than judging it."""

    command: str
    region: Region
    rules: dict[int, Kind]


@dataclass(frozen=True)
class _Outcome:
    values: Mapping[str, int]
    """Of the variables that the rule changes."""
    lines: frozenset[str]


@dataclass(frozen=True)
class _Probe:
    number: int
    kind: Kind
    whole: _Outcome
    alone: _Outcome
    """With this rule and no other."""
    lacking: _Outcome
    """With every rule but this one."""


def rule_behaviours(examiner: Examiner, stream: Stream, stale: Sequence[Rule]) -> list[Behaviour]:
    """One behaviour a rule, weighted by how many variables the rule changes. `stale` are the manual's rules."""
    probes: dict[int, list[_Probe]] = defaultdict(list)
    for shared in _share_runs(examiner, Prober(examiner, stream), stale):
        run = run_in(examiner, stream, shared.command, shared.region)
        number = examiner.record(run)
        state = {**examiner.rig.loaded(run.files[PATH]), "plan": run.args[-1]}
        for index, kind in shared.rules.items():
            slice_ = examiner.program.upstream(index)
            outcomes = (
                _outcome(examiner, state, index, rules) for rules in (slice_, [index], set(slice_) - {index})
            )
            probes[index].append(_Probe(number, kind, *outcomes))
    return [_behaviour(examiner, index, probes[index]) for index in sorted(probes)]


def run_in(examiner: Examiner, stream: Stream, command: str, region: Region) -> Invocation:
    world = examiner.world
    values = {
        name: stream.choice(region.values.get(name) or interior(world.values(name))) for name in world.ends
    }
    words = [
        stream.choice(sorted(region.choices.get(name, world.words(command, name))))
        for name in world.inputs[command]
    ]
    return on(examiner.file(values), command, *words)


def _share_runs(examiner: Examiner, prober: Prober, stale: Sequence[Rule]) -> list[_Shared]:
    runs: list[_Shared] = []
    earlier = {rule.name: rule for rule in stale}
    for index, rule in enumerate(examiner.world.own_rules):
        for kind, region in prober.regions(index, earlier.get(rule.name)):
            for run in runs:
                if run.command == rule.command and index not in run.rules and region.meets(run.region):
                    run.region = run.region.meet(region) or run.region
                    run.rules[index] = kind
                    break
            else:
                runs.append(_Shared(rule.command, region, {index: kind}))
    return runs


def _outcome(examiner: Examiner, state: State, index: int, rules: Collection[int]) -> _Outcome:
    program = examiner.program
    used = {name: state[name] for name in program.variables_of(tuple(program.upstream(index)))}
    outcome = examiner.rig.run(used, sorted(rules), program.writes(index))
    return _Outcome(outcome.state, frozenset(outcome.output.decode().splitlines()))


def _behaviour(examiner: Examiner, index: int, probes: list[_Probe]) -> Behaviour:
    written = sorted(examiner.program.writes(index))
    masks: dict[int, int] = defaultdict(int)
    for name in written:
        for probe in _judges(probes, name):
            masks[probe.number] |= examiner.masks[name]
    words = tuple(sorted({line for probe in probes for line in probe.whole.lines - probe.lacking.lines}))
    checks = tuple(
        Check(p.number, p.kind, {PATH: masks[p.number]}, words) for p in probes if p.number in masks
    )
    return rule_behaviour(examiner.world.blueprint.rules[index], min(len(written), _MAX_WEIGHT), checks)


def _judges(probes: list[_Probe], name: str) -> list[_Probe]:
    """The probes on which the rule alone explains a variable, so that no other rule's mistake can cost this one.

    Where none of those shows the rule's effect, all probes judge it: passing a wrong rule would be worse.
    """
    clean = [probe for probe in probes if probe.alone.values[name] == probe.whole.values[name]]
    shows_effect = any(probe.lacking.values[name] != probe.whole.values[name] for probe in clean)
    return clean if shows_effect else probes
