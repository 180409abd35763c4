"""Blind plays: runs that somebody who knows nothing of a circuit might make."""

from collections.abc import Mapping, Sequence

from aerbench.core.keys import Key, Stream
from aerbench.suites.archaeology.circuit.model import STEPS, Circuit, Cue, Play

PLAYS = 384
"""Fewer than any level's actions."""
_REPEAT_CHANCE = 0.35


def any_cues(cues: Sequence[Cue], stream: Stream, steps: int = STEPS) -> tuple[Cue, ...]:
    """A few of the cues, with streaks, which takes counters further than an even mix does."""
    first, *draws = stream.take(1 + 8 + 2 * steps)
    few = [cues[draw % len(cues)] for draw in draws[: 2 + first % 6]]
    chosen: list[Cue] = []
    for repeat, pick in zip(draws[8::2], draws[9::2], strict=True):
        chosen.append(chosen[-1] if chosen and repeat < 256 * _REPEAT_CHANCE else few[pick % len(few)])
    return tuple(chosen)


def any_play(cues: Sequence[Cue], ends: Mapping[str, tuple[int, int]], stream: Stream) -> Play:
    return Play({name: stream.between(*each) for name, each in ends.items()}, any_cues(cues, stream))


def plays_of(circuit: Circuit) -> list[Play]:
    stream = Key.from_secret(circuit.seed).stream()
    return [any_play(circuit.site.cues, circuit.ends, stream) for _ in range(PLAYS)]
