"""Finds the header and the directory, by packing known files and looking for what is known of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import gcd
from random import Random

from ..fields import ORDERS, Field
from ..target import Run, Stopped, Target
from .experiments import pack
from .packer.commands import Contract
from .packer.format import SOURCES, STEPS, Decoy, Format, Member, MemberSum

_NAMES = (b"QZXJKVW", b"WVKJXZQ")
_STORED_TRIALS = 16
_CITED = 6
_Readings = Sequence[tuple[Run, int]]


@dataclass(frozen=True)
class _Trial:
    """An archive of a stored member and then this one. The second entry is studied, as its offset varies."""

    run: Run
    before: int
    member: Member


def learn_container(target: Target, contract: Contract, random: Random) -> Format:
    counts = [
        (pack(target, [Member(b"Q%d" % slot, "stored", b"") for slot in range(count)]), count)
        for count in range(contract.slots + 1)
    ]
    blank, named = counts[0][0].file, pack(target, [Member(name, "stored", b"") for name in _NAMES]).file
    names, second = map(named.index, _NAMES)
    trials = list(_trials(target, contract, random))
    stored = [trial for trial in trials if trial.member.method == "stored"]
    alignment = gcd(*(len(trial.run.file) - len(trial.member.content) for trial in stored))
    ends = [(trial.run, len(blank) + trial.before) for trial in trials]
    offsets = [(run, end + -end % alignment) for run, end in ends]
    filler = next((run.file[end] for run, end in ends if end % alignment), 0)
    places = range(len(blank))
    methods = _method_column(trials, places)
    columns = [
        methods,
        _measure("sizes", 2, [(trial.run, len(trial.member.content)) for trial in trials], places),
        _measure("lengths", 2, [(run, len(run.file) - offset) for run, offset in offsets], places),
        _measure("offsets", 2, offsets, places),
    ]
    sums, member_sum = next(_member_sums(stored, places), (None, None))
    columns += [sums] if sums else []
    decoys = dict(_decoys(trials, [at for at in places if not any(at in each.places for each in columns)]))
    entry = second - names
    return Format(
        blank=blank,
        names=names,
        entry=entry,
        members=_measure("members", 1, counts, places),
        columns={each.name: replace(each, offset=each.offset - entry) for each in (*columns, *decoys)},
        alignment=alignment,
        filler=filler,
        codes={trial.member.method: methods.read(trial.run.file) for trial in trials},
        member_sum=member_sum,
        decoys=tuple(decoys.values()),
    )


def _trials(target: Target, contract: Contract, random: Random) -> Iterator[_Trial]:
    """The first two members are empty and tiny, which gives a checksum's start and a quick test of its step."""
    for number, method in enumerate(["stored"] * _STORED_TRIALS + [*contract.methods] * 2):
        before, size = (random.randint(1, contract.largest) for _ in range(2))
        name = _NAMES[1][: number % contract.longest_name + 1]
        content = random.randbytes(3 * number if number < 2 else size)
        if method != "stored":
            # A record much shorter than its member tells the high bytes of their two lengths apart.
            content = content[: size // 3].rjust(contract.largest - size // 3, b"\0")
        member = Member(name, method, content)
        yield _Trial(pack(target, [Member(b"Q", "stored", bytes(before)), member]), before, member)


def _cited(runs: Sequence[Run]) -> tuple[int, ...]:
    return tuple(run.number for run in runs[:_CITED])


def _measure(name: str, size: int, readings: _Readings, places: range) -> Field:
    """A small bias is tried before a key, which aligned offsets can't tell from it."""
    run, value = readings[0]
    for place, order in product(places, ORDERS):
        plain = Field(name, place, size, order, evidence=_cited([run for run, _ in readings]))
        raw = plain.read(run.file)
        for field in [replace(plain, bias=raw - value)] * (0 <= raw - value < 256) + [
            replace(plain, key=raw ^ value)
        ]:
            if all(field.read(run.file) == value for run, value in readings):
                return field
    raise Stopped(f"no field holds the {name}")


def _method_column(trials: Sequence[_Trial], places: range) -> Field:
    methods = {trial.member.method for trial in trials}
    for place in places:
        pairs = {(trial.member.method, trial.run.file[place]) for trial in trials}
        if len(pairs) == len(methods) == len({code for _, code in pairs}):
            return Field("methods", place, evidence=_cited([trial.run for trial in trials[::-1]]))
    raise Stopped("no field holds the method")


def _member_sums(trials: Sequence[_Trial], places: range) -> Iterator[tuple[Field, MemberSum]]:
    empty, *others = trials
    for place, order in product(places[:-1], ORDERS):
        field = Field("sums", place, 2, order, evidence=_cited([trial.run for trial in trials]))
        start, readings = field.read(empty.run.file), [field.read(trial.run.file) for trial in others]
        for kind, parameter in product(STEPS, range(256)) if len(set(readings)) > 1 else ():
            total = MemberSum(kind, start, parameter)
            if all(
                total.of(trial.member.content) == value for trial, value in zip(others, readings, strict=True)
            ):
                yield field, total


def _decoys(trials: Sequence[_Trial], places: Sequence[int]) -> Iterator[tuple[Field, Decoy]]:
    first = trials[0]
    for place in (place for place in places if len({trial.run.file[place] for trial in trials}) > 1):
        for source, factor in product(SOURCES, range(1, 256)):
            constant = first.run.file[place] - factor * SOURCES[source](
                first.member.name, first.member.content
            )
            decoy = Decoy(f"decoys_{place}", source, factor, constant % 256)
            if all(
                decoy.of(each.member.name, each.member.content) == each.run.file[place] for each in trials
            ):
                yield (
                    Field(decoy.column, place, role="decoy", evidence=_cited([each.run for each in trials])),
                    decoy,
                )
                break
