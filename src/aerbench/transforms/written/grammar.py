"""Writes transforms from moves. It knows a surface only by its kind, and nothing of what one may give away."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from aerbench.core.errors import InputError
from aerbench.core.presentation import Knob, Written
from aerbench.core.templates import render_from

_MOST_NAMED = 2
_VERBS = {
    "labels": ("shuffle", "exchange"),
    "names": ("prefix", "scramble"),
    "order": ("shuffle", "reverse"),
    "orders": ("shuffle", "reverse"),
}


@dataclass(frozen=True)
class Move:
    surface: str
    verb: str
    """For a choice, the value that is chosen."""

    @property
    def name(self) -> str:
        return f"{self.surface}:{self.verb}"


def moves_of(knobs: Mapping[str, Knob]) -> Iterator[Move]:
    for name, knob in knobs.items():
        verbs = _VERBS.get(knob.kind) or [choice for choice in knob.choices if choice != knob.value]
        yield from (Move(name, verb) for verb in verbs)


def move_named(name: str, knobs: Mapping[str, Knob]) -> Move:
    moves = {move.name: move for move in moves_of(knobs)}
    if name not in moves:
        raise InputError(f"these tasks have no transform {name!r}. Choose from {', '.join(moves)}.")
    return moves[name]


def written(moves: Sequence[Move], knobs: Mapping[str, Knob]) -> Written:
    """At most one move for each surface."""
    name = "+".join(move.name for move in moves)
    steps = [(move, knobs[move.surface]) for move in moves]
    short = name if len(moves) <= _MOST_NAMED else f"{len(moves)}-surfaces"
    return Written(short, render_from(__package__, "moves.py.j2", name=name, steps=steps))
