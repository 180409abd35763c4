"""Plays with every known field at one end of its storage, which shows clamps, flags, copies and codes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..fields import Field, with_values
from ..target import Run
from .game import Game
from .rules import Copy

FLAG = range(2)
_PAIRS = 32
_CODE_RUNS = 24


def survey_extremes(game: Game, fields: Sequence[Field]) -> list[Run]:
    """Each run has its opposite, so every field meets every plan at both ends."""
    runs = []
    for turn in range(_PAIRS):
        ends = {field.name: game.random.randrange(2) for field in fields}
        for side in (0, 1):
            values = {field.name: field.storable[-(ends[field.name] ^ side)] for field in fields}
            runs.append(game.play(with_values(game.start, fields, values), turn))
    return runs


def range_of(field: Field, survey: Sequence[Run]) -> range:
    if field.role == "random":
        return field.storable
    if all(field.read(run.file) in (0, 1, field.read(run.before)) for run in survey):
        return FLAG
    seen = [field.read(run.file) for run in survey]
    # A variable that only grows never shows its floor.
    return range(min(0, *seen), max(seen) + 1)


def find_copies(
    places: Sequence[int], sources: Sequence[Field], survey: Sequence[Run]
) -> Iterator[tuple[Field, Copy]]:
    zeros = {place for place in places if not any(run.file[place] for run in survey)}
    evidence = tuple(run.number for run in survey[:4])
    for place in sorted(set(places) - zeros):
        field = Field(f"copy_{place}", place, role="decoy", evidence=evidence)
        # A zero between two copies may belong to either, and no experiment can say which.
        if place - 1 in zeros:
            field = replace(field, offset=place - 1, size=2, order="big")
        elif place + 1 in zeros:
            field = replace(field, size=2)
        zeros -= set(field.places)
        for source in sources:
            gaps = {field.read(run.file) - source.read(run.file) for run in survey}
            if len(gaps) == 1:
                yield field, Copy(field.name, source.name, gaps.pop())
                break


def find_flags(game: Game, known: Sequence[Field], survey: Sequence[Run]) -> Iterator[Field]:
    """Bits that play changes and no known field owns. One that is alone in a byte of 0 or 1 has all of it."""
    packed = {(field.offset, field.bit) for field in known if field.bit is not None}
    for place in game.unclaimed(field for field in known if field.bit is None):
        witnesses = {
            bit: numbers
            for bit in range(8)
            if (numbers := [run.number for run in survey if (run.before[place] ^ run.file[place]) >> bit & 1])
        }
        alone = all(run.file[place] in FLAG for run in survey)
        for bit, numbers in witnesses.items():
            if (place, bit) not in packed:
                name = f"flag_{place}" if alone else f"flag_{place}_{bit}"
                yield Field(name, place, bit=None if alone else bit, evidence=tuple(numbers[:4]))


def find_code(game: Game, command: str, known: Sequence[Field], ranges: Mapping[str, range]) -> Field | None:
    """The one field that only this command writes. It is taken to start at 0, which gives its key."""
    places = game.unclaimed(known)
    runs = []
    for _ in range(_CODE_RUNS):
        values = {name: span[-game.random.randrange(2)] for name, span in ranges.items()}
        runs.append(game.run(command, with_values(game.scrambled(places), known, values)))
    writes = [(at, run) for at in places for run in runs if run.before[at] != run.file[at]]
    if not writes:
        return None
    first, last = writes[0][0], writes[-1][0]
    low_first = any(at == first and run.file[at] != game.start[at] for at, run in writes)
    field = Field(f"code_{first}", first, last - first + 1, "little" if low_first else "big")
    return replace(field, key=field.read(game.start), evidence=tuple(run.number for _, run in writes[:4]))
