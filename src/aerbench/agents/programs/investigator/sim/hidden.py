"""Finds the numbers that no screen shows: play changes their bytes, if only by clamping them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..fields import ORDERS, Field, flipped, with_bytes
from ..target import Run
from .arithmetic import congruence, xor_key
from .game import Game
from .rules import Turn

_SURVEY_RUNS = 64
_MIN_CHANGES = 3
"""Fewer may be a flag whose byte happened to be drawn as zero."""
_NUDGE = 0x3F
"""Flips too few bits to carry a starting value past a ceiling."""
_BLOCK = 32


@dataclass(frozen=True)
class Hidden:
    fields: tuple[Field, ...]
    turns: tuple[Turn, ...]
    overwritten: tuple[int, ...]
    """The places that play writes and never reads."""


def find_hidden(game: Game, visible: Sequence[Field]) -> Hidden:
    places = game.unclaimed(visible)
    survey = [game.play(game.scrambled(places), turn) for turn in range(_SURVEY_RUNS)]
    live = [at for at in places if sum(run.before[at] != run.file[at] for run in survey) >= _MIN_CHANGES]
    generators = dict(_generators(live, survey))
    live = [at for at in live if not any(at in field.places for field in generators)]
    kept = [at for at in live if _remembers(game, game.start, at)]
    wide = list(_wide_fields(game, kept, [at for at in live if at not in kept]))
    taken = {at for field in wide for at in field.places}
    narrow = narrow_fields(game, [at for at in kept if at not in taken], survey)
    return Hidden(
        fields=(*narrow, *wide, *generators),
        turns=tuple(generators.values()),
        overwritten=tuple(at for at in live if at not in kept and at not in taken),
    )


def _generators(live: Sequence[int], survey: Sequence[Run]) -> Iterator[tuple[Field, Turn]]:
    evidence = tuple(run.number for run in survey[:4])
    for place in live:
        for order in ORDERS if place + 1 in live else ():
            field = Field(f"random_{place}", place, 2, order, role="random", evidence=evidence)
            modulus = len(field.storable)
            law = congruence([(field.read(run.before), field.read(run.file)) for run in survey], modulus)
            if law and law[0] % 2:
                yield field, Turn(field.name, *law, modulus)


def _remembers(game: Game, file: bytes, place: int) -> bool:
    """Whether what play leaves in the byte depends on what it held."""
    return game.play(file).file[place] != game.play(flipped(file, place, _NUDGE)).file[place]


def _wide_fields(game: Game, kept: Sequence[int], forgetful: Sequence[int]) -> Iterator[Field]:
    """A clamp resets a high byte to the key. While it is disturbed, the ceiling hides the low one."""
    for high in forgetful:
        disturbed = flipped(game.start, high, _NUDGE)
        for low in (high - 1, high + 1):
            if low in kept and not _remembers(game, disturbed, low):
                offset, run = min(low, high), game.play(disturbed)
                field = Field(f"hidden_{offset}", offset, 2, "little" if low < high else "big")
                evidence = (game.play(game.start).number, run.number)
                yield replace(field, key=run.file[high] * 0x101, evidence=evidence)


def narrow_fields(game: Game, places: Sequence[int], survey: Sequence[Run]) -> list[Field]:
    """Even steps say nothing of a key's low bits. Which values next to the ceiling get clamped does."""
    if not places:
        return []
    ceilings = {}
    for place in places:
        key = _key(game, place, survey)
        ceilings[place] = max(run.file[place] ^ key for run in survey) ^ key
    close = [
        game.play(
            with_bytes(game.start, {at: raw ^ turn for at, raw in ceilings.items()}), len(survey) + turn
        )
        for turn in range(_BLOCK)
    ]
    evidence = tuple(run.number for run in close[:6])
    return [
        Field(f"hidden_{at}", at, key=_key(game, at, [*survey, *close]), evidence=evidence) for at in places
    ]


def _key(game: Game, place: int, runs: Sequence[Run]) -> int:
    """The runs go round the plans in turn."""
    count = len(game.interface.plans)
    return xor_key([[(run.before[place], run.file[place]) for run in runs[at::count]] for at in range(count)])
