"""Races every move of the grammar on the discovery set."""

from collections.abc import Mapping
from dataclasses import dataclass

from aerbench.core.text import counted
from aerbench.lab.evolution.results import Tried
from aerbench.lab.evolution.roles import Arena, Offers
from aerbench.transforms.written.grammar import Move, moves_of, written

_FINALISTS = 3
_CLEARLY = 3
"""Times eta. Beyond that, the kind of transform that isn't preferred is offered too."""


@dataclass(frozen=True)
class SearchChallenger:
    is_wide: bool
    """A transform of many surfaces constrains later harnesses more. One of a single surface says more to a person."""

    def offer(self, arena: Arena) -> Offers:
        known = {each.code for each in arena.archive}
        moves = {move: written([move], arena.knobs) for move in moves_of(arena.knobs)}
        tried = dict(zip(moves, arena.destroyed(list(moves.values()), 1), strict=True))
        valid = [move for move in moves if not tried[move].rejected and moves[move].code not in known]
        finalists = sorted(valid, key=lambda move: -_loss(tried[move]))[:_FINALISTS]
        tried |= zip(
            finalists, arena.destroyed([moves[move] for move in finalists], arena.trials), strict=True
        )
        kinds = [moves[max(finalists, key=lambda move: _loss(tried[move]))]] if finalists else []
        if (
            len(together := _together(arena, tried)) > 1
            and (wide := written(together, arena.knobs)).code not in known
        ):
            kinds.insert(0 if self.is_wide else 1, wide)
        final = arena.destroyed(kinds, arena.trials)
        offered = [
            each
            for each, found in zip(kinds, final, strict=True)
            if found is final[0] or _loss(found) > _loss(final[0]) + _CLEARLY * arena.eta
        ]
        searched = (
            f"The search tried {counted(len(moves), 'move')} on {counted(len(arena.knobs), 'surface')} "
            f"({', '.join(arena.knobs)}), "
            f"each alone{', and one composition' * (len(kinds) > 1)}. It can't find a habit that lies elsewhere."
        )
        return Offers(
            tuple(offered),
            searched,
            tuple({each.transform: each for each in (*tried.values(), *final)}.values()),
        )


def _loss(tried: Tried) -> float:
    return -2 if tried.destroyed is None else tried.destroyed


def _together(arena: Arena, tried: Mapping[Move, Tried]) -> list[Move]:
    """On each surface the move that destroyed most; or, where none did much, a shuffle if it has one."""
    moves = []
    for surface in arena.knobs:
        own = [move for move in tried if move.surface == surface and not tried[move].rejected]
        harmful = [move for move in own if _loss(tried[move]) >= arena.eta]
        moves += sorted(harmful, key=lambda move: -_loss(tried[move]))[:1] or [
            move for move in own if move.verb == "shuffle"
        ]
    return moves
