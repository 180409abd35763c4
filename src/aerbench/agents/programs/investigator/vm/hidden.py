"""Finds the variables that no screen shows, from the bits that change though nothing known owns them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..fields import ORDERS, Order
from .bench import Bench, changed_bits
from .runtime import Variable, get_int
from .trials import Experimenter, Trial

_STOPPED_RUNS = 4
_DEPTH_WIDTH = 3
_STACK_TRIALS = 12
_LEAST_COPIES = 3
_STRIDES = (2, 3, 4)

Copy = tuple[Trial, int, Order]
"""A trial, and the place and byte order in which it left a register's word."""


def find_decoys(bench: Bench) -> list[Variable]:
    """A stopped machine changes nothing but its caches."""
    runs = [bench.step(bench.file({"status": 1}), b"\0") for _ in range(_STOPPED_RUNS)]
    unexplained = bench.unexplained
    places = {bit // 8 for run in runs for bit in _bits(changed_bits(run) & unexplained)}
    evidence = tuple(run.number for run in runs)
    return [Variable(f"cache_{place}", place, 8, role="decoy", evidence=evidence) for place in sorted(places)]


def find_words(experimenter: Experimenter, trials: Mapping[int, list[Trial]]) -> Iterator[Variable]:
    """An opcode that always copies a register to one place has a latch there. One that moves about has a stack."""
    bench, has_stack = experimenter.bench, False
    for op, tried in trials.items():
        copies = list(_copies(bench, tried))
        if len(copies) < _LEAST_COPIES:
            continue
        (offset, order), times = Counter(copy[1:] for copy in copies).most_common(1)[0]
        if times == len(tried):
            yield Variable(f"latch_at_{offset}", offset, order=order, evidence=_numbers(copies))
        elif not has_stack:
            tried += experimenter.plain(op, _STACK_TRIALS)
            stack = _stack(bench, [copy for copy in _copies(bench, tried) if copy[2] == order])
            has_stack = bool(stack)
            yield from stack


def find_carry(bench: Bench, trials: Sequence[Trial]) -> Iterator[Variable]:
    """The one bit that is left."""
    unexplained = bench.unexplained
    changes = {trial.run.number: changed_bits(trial.run) & unexplained for trial in trials}
    for bit, _ in Counter(bit for change in changes.values() for bit in _bits(change)).most_common(1):
        evidence = [number for number, change in changes.items() if change >> bit & 1]
        yield Variable("carry", bit // 8, 1, bit % 8, evidence=tuple(evidence[:4]))


def _bits(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


def _numbers(copies: Sequence[Copy]) -> tuple[int, ...]:
    return tuple(trial.run.number for trial, _, _ in copies[:4])


def _copies(bench: Bench, trials: Sequence[Trial]) -> Iterator[Copy]:
    unexplained = bench.unexplained
    for trial in trials:
        regs, changed = bench.read(trial.run.before)["regs"], changed_bits(trial.run)
        words = {regs[trial.operands["a"]], regs[trial.operands["b"]]}
        for offset in range(len(bench.start) - 1):
            if unexplained >> 8 * offset & 0xFFFF == 0xFFFF and changed >> 8 * offset & 0xFFFF:
                found = (order for order in ORDERS if get_int(trial.run.file, offset, 2, order) in words)
                yield from ((trial, offset, order) for order in found)


def _stack(bench: Bench, copies: Sequence[Copy]) -> list[Variable]:
    """The depth is the counter that each copy raises by one, and that says where the copy goes."""
    evidence = _numbers(copies)
    for offset in range(len(bench.start)):
        for low in range(9 - _DEPTH_WIDTH):
            depth = Variable("depth", offset, _DEPTH_WIDTH, low, evidence=evidence)
            if all(depth.read(trial.run.file) == depth.read(trial.run.before) + 1 for trial, _, _ in copies):
                places = Counter(
                    (place - stride * depth.read(trial.run.before), stride, order)
                    for trial, place, order in copies
                    for stride in _STRIDES
                )
                (first, stride, order), _ = places.most_common(1)[0]
                stack = Variable(
                    "stack", first, order=order, items=depth.top, stride=stride, evidence=evidence
                )
                return [depth, stack]
    return []
