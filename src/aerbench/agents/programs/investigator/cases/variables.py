"""Finds the hidden fields by the bytes that play changes, and what values each variable takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..fields import Field, Order, flipped, with_values
from ..record import gauge_labels
from ..sim.extremes import FLAG
from ..sim.findings import Findings
from ..sim.game import Game
from ..sim.hidden import narrow_fields
from ..sim.rules import Clamp, Condition, Copy, Law
from ..target import Run

_WALKS = 50
_SINGLE_STEPS = 64
_MOST_CODES = 16
_UNBOUNDED = range(160)
"""Tried of an amount that no limit clamps."""


@dataclass
class Variables:
    fields: list[Field]
    """The findings' own list, to which a flag that turns up late is added."""
    ranges: dict[str, range]
    """Of those that are studied: no decoy, and nothing of a circuit."""
    clamped: frozenset[str]

    def is_amount(self, name: str) -> bool:
        return len(self.ranges[name]) > _MOST_CODES


def map_variables(game: Game, findings: Findings) -> Variables:
    fields, ranges, gauges = findings.fields, findings.ranges, gauge_labels()
    shown = [field for field in fields if field.label not in gauges]
    ranges.update((field.name, _range_of(game, field)) for field in shown)
    walks, steps = _walks(game, shown, findings), list(_steps(game, shown, findings))
    runs = [*walks, *steps]
    for place in game.unclaimed(fields):
        changes = tuple(run.number for run in runs if run.before[place] != run.file[place])[:4]
        if not changes:
            continue
        byte = Field(f"hidden_{place}", place, evidence=changes)
        if copy := _copy(byte, shown, runs):
            fields.append(_widened(game, replace(byte, role="decoy"), walks, fields))
            findings.closing.append(Law(Condition(), copy, changes))
        elif gauges and _serves_a_circuit(game, place, [f for f in fields if f.label in gauges], runs):
            fields.append(byte)
        else:
            for field, values in _kinds(game, byte, runs, steps):
                fields.append(field if field.bit is not None else _widened(game, field, walks, fields))
                ranges[field.name] = values
    clamped = [
        field
        for field in fields
        if len(ranges.get(field.name, ())) > _MOST_CODES and ranges[field.name] != _UNBOUNDED
    ]
    findings.closing[:0] = [
        Law(
            Condition(),
            Clamp(field.name, ranges[field.name]),
            tuple(run.number for run in _overflows(game, field)[:3]),
        )
        for field in clamped
    ]
    return Variables(fields, ranges, frozenset(field.name for field in clamped))


def _overflows(game: Game, field: Field) -> list[Run]:
    file = with_values(game.start, [field], {field.name: min(field.storable[-1], 1000)})
    return [game.play(file, turn) for turn in range(len(game.interface.plans))]


def _range_of(game: Game, field: Field) -> range:
    """A limit holds whatever the word."""
    runs = _overflows(game, field)
    top = max(field.read(run.file) for run in runs)
    return range(top + 1) if top < field.read(runs[0].before) else _UNBOUNDED


def _stirred(game: Game, file: bytes, shown: Sequence[Field], findings: Findings) -> bytes:
    return with_values(
        file, shown, {field.name: game.random.choice(findings.ranges[field.name]) for field in shown}
    )


def _walks(game: Game, shown: Sequence[Field], findings: Findings) -> list[Run]:
    runs: list[Run] = []
    for number in range(_WALKS):
        file = _stirred(game, runs[-1].file if number % 5 else game.start, shown, findings)
        runs.append(
            game.run(
                game.interface.play,
                file,
                *game.random.choices(game.interface.plans, k=game.interface.max_plans),
            )
        )
    return runs


def _steps(game: Game, shown: Sequence[Field], findings: Findings) -> Iterator[Run]:
    files = [run.file for run in game.target.runs if not run.status and len(run.file) == len(game.start)][
        -_WALKS:
    ]
    for turn in range(_SINGLE_STEPS):
        yield game.play(_stirred(game, game.random.choice(files), shown, findings), turn)


def _copy(byte: Field, shown: Sequence[Field], runs: Sequence[Run]) -> Copy | None:
    for source in shown:
        if len(gaps := {byte.read(run.file) - source.read(run.file) for run in runs}) == 1:
            return Copy(byte.name, source.name, gaps.pop())
    return None


def _serves_a_circuit(game: Game, place: int, gauges: Sequence[Field], runs: Sequence[Run]) -> bool:
    """It is the dice, which move at every step, or it moves a gauge."""
    if sum(run.before[place] != run.file[place] for run in runs) > 0.95 * len(runs):
        return True
    words = game.interface.plans
    for mask, first in ((1, 0), (2, 3), (4, 5), (3, 6)):
        ends = [
            game.run(game.interface.play, file, *words[first:], *words[:first]).file
            for file in (game.start, flipped(game.start, place, mask))
        ]
        if any(gauge.read(ends[0]) != gauge.read(ends[1]) for gauge in gauges):
            return True
    return False


def _kinds(
    game: Game, byte: Field, runs: Sequence[Run], steps: Sequence[Run]
) -> Iterator[tuple[Field, range]]:
    """A code is small, packed flags change a bit or two at a time, and anything else is an amount."""
    place = byte.offset
    seen = {file[place] for run in runs for file in (run.before, run.file)}
    if max(seen) < _MOST_CODES:
        # With room for one that play missed, and one that stands for all that mean nothing.
        yield byte, range(min(max(seen) + 2 + (max(seen) > 1), _MOST_CODES))
    elif max((run.before[place] ^ run.file[place]).bit_count() for run in steps) <= 2 and not _is_overwritten(
        place, runs
    ):
        for bit in (bit for bit in range(8) if len({value >> bit & 1 for value in seen}) > 1):
            yield replace(byte, name=f"flag_{place}_{bit}", bit=bit), FLAG
    else:
        survey = [game.play(game.scrambled([place]), turn) for turn in range(_SINGLE_STEPS)]
        if sum(run.before[place] != run.file[place] for run in survey) > _SINGLE_STEPS // 6:
            (amount,) = narrow_fields(game, [place], survey)
            if (values := _range_of(game, amount)) != _UNBOUNDED:
                yield amount, values
                return
        # With no limit to give its key away, it is taken to start at 0.
        yield replace(byte, key=game.start[place]), _UNBOUNDED


def _is_overwritten(place: int, runs: Sequence[Run]) -> bool:
    """Packed flags keep most of what they held."""
    return sum((run.before[place] ^ run.file[place]).bit_count() > 4 for run in runs) > 2


def _widened(game: Game, field: Field, walks: Sequence[Run], known: Sequence[Field]) -> Field:
    """A high byte holds the key, never changes in play, and is put right if it is disturbed."""
    walk = next((run for run in walks if field.read(run.before) != field.read(run.file)), walks[0])
    for high in (field.offset + 1, field.offset - 1):
        if high in game.unclaimed(known) and all(run.file[high] == field.key for run in walks):
            run = game.run(game.interface.play, flipped(walk.before, high, 1), *walk.words)
            if run.file[high] == field.key:
                order: Order = "little" if high > field.offset else "big"
                return replace(
                    field, offset=min(high, field.offset), size=2, order=order, key=field.key * 0x101
                )
    return field
