"""Hidden tests of each opcode and each decoy, on single steps, masked so that a mistake costs only itself."""

from collections.abc import Iterable, Iterator, Sequence

from aerbench.blueprint import Rule
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import ALL_LINES, Behaviour, Check, Kind, rule_behaviour
from aerbench.suites.archaeology.vm.design import COMMAND, FLAGS
from aerbench.suites.archaeology.vm.encoding import IDLE, MAX_INSTRUCTIONS, WORD_BYTES
from aerbench.suites.archaeology.vm.probes import Probe, Prober
from aerbench.suites.archaeology.vm.runs import STATE

_CANDIDATES = 20
_MOST_EDGE_CASES = 3
_RESULT_WEIGHT = 2

Cases = Sequence[tuple[int, Kind]]


def rule_behaviours(examiner: Examiner, stream: Stream) -> Iterator[Behaviour]:
    prober = Prober(examiner, stream)
    idle = [
        prober.plain(op, **dict.fromkeys(FLAGS, flag), pc=pc)
        for op in IDLE
        for flag, pc in ((0, 0), (1, MAX_INSTRUCTIONS - 1))
    ]
    controls = _recorded(examiner, prober, idle, "negative_control")
    first = next(iter(prober.numbers.values()))
    stopped = _recorded(examiner, prober, [prober.stopped(first, status) for status in (1, 7)], "boundary")
    cut = _recorded(examiner, prober, [prober.cut_short(first, n) for n in (1, WORD_BYTES)], "boundary")
    state = _state_mask(examiner)
    yield Behaviour("idle opcodes", 1, _checks(controls, state), judged=True)
    yield Behaviour("stopping", 1, _checks([*stopped, *cut], state), judged=True)
    for index, rule in enumerate(examiner.world.own_rules):
        if index in prober.numbers:
            yield from _opcode(examiner, prober, index, controls)
        elif index:
            mask = _mask(examiner, examiner.program.writes(index))
            yield rule_behaviour(rule, 1, _checks([*controls, *stopped, *cut], mask, ()))


def _opcode(examiner: Examiner, prober: Prober, index: int, controls: Cases) -> Iterator[Behaviour]:
    """Its result and its flags earn apart. The result answers for all that it should leave alone, too."""
    rule, op = examiner.world.blueprint.rules[index], prober.numbers[index]
    plain = [prober.plain(op, **dict.fromkeys(FLAGS, flag)) for flag in (0, 1)]
    cases = [
        *_recorded(examiner, prober, plain[:1], "seen_like"),
        *_recorded(examiner, prober, plain[1:], "mutation"),
        *_recorded(examiner, prober, _edge_cases(examiner, prober, index, plain), "boundary"),
        *_recorded(examiner, prober, [prober.on_pair(op, *pair) for pair in _pairs(rule)], "boundary"),
        *controls,
    ]
    writes, state = examiner.program.writes(index), _state_mask(examiner)
    if writes.isdisjoint(FLAGS) or writes <= set(FLAGS):
        yield rule_behaviour(rule, _RESULT_WEIGHT, _checks(cases, state))
    else:
        flags = _mask(examiner, FLAGS)
        yield rule_behaviour(rule, _RESULT_WEIGHT, _checks(cases, state & ~flags), "result")
        yield rule_behaviour(rule, 1, _checks(cases, flags, ()), "flags")


def _pairs(rule: Rule) -> Sequence[tuple[int, int]]:
    """Words for the two registers, on both sides of any comparison that the opcode makes."""
    if rule.name == "op_cmp" or ("regs[a]" in rule.when and "regs[b]" in rule.when):
        return ((0x8000, 0x7FFF), (0x8000, 0x8000), (0x7FFF, 0x8000))
    return ((0, 1), (1, 0)) if rule.name in ("op_loop", "op_div") else ()


def _edge_cases(examiner: Examiner, prober: Prober, index: int, plain: Sequence[Probe]) -> Iterator[Probe]:
    """The few that add the most ways of ending, since each case costs a start of the submission."""
    seen = {outcome for probe in plain for outcome in _outcomes(examiner, index, probe)}
    candidates = [prober.edgy(prober.numbers[index]) for _ in range(_CANDIDATES)]
    outcomes = [_outcomes(examiner, index, probe) for probe in candidates]
    for taken in range(_MOST_EDGE_CASES):
        best = max(range(_CANDIDATES), key=lambda place: len(outcomes[place] - seen))
        if taken and outcomes[best] <= seen:
            return
        seen |= outcomes[best]
        yield candidates[best]


def _outcomes(examiner: Examiner, index: int, probe: Probe) -> set[tuple[str, int]]:
    """On which flags the rule fired, how each flag ended, and whether each other variable changed."""
    machine = examiner.machine
    machine.reset()
    for name, value in probe.values.items():
        machine[name] = value
    fired = index in machine.apply(COMMAND, {"code": probe.code})
    outcomes = {(f"fired with {flag} at {probe.values.get(flag)}", int(fired)) for flag in FLAGS}
    for name in examiner.program.writes(index):
        outcomes.add((name, machine[name] if name in FLAGS else machine[name] != probe.values[name]))
    return outcomes


def _recorded(examiner: Examiner, prober: Prober, probes: Iterable[Probe], kind: Kind) -> Cases:
    return [(examiner.record(prober.run(probe)), kind) for probe in probes]


def _checks(cases: Cases, mask: int, topics: tuple[str, ...] = ALL_LINES) -> tuple[Check, ...]:
    return tuple(Check(case, kind, {STATE: mask}, topics) for case, kind in cases)


def _mask(examiner: Examiner, names: Iterable[str]) -> int:
    return sum(examiner.masks.get(name, 0) for name in names)


def _state_mask(examiner: Examiner) -> int:
    return _mask(examiner, (field.name for field in examiner.world.variables if field.role == "state"))
