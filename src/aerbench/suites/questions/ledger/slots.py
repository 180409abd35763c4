"""What a task's place in the sequence settles: its formula, its answer, and where its cues point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice, product

from aerbench.core.keys import Key, Stream
from aerbench.suites.questions.ledger.books import FORMULAS

CUES = ("names", "folders", "ranking", "positions", "formats")
ANSWERS = 64
_BLOCK = 16
"""Half of a block of 32, so that splits of 16 and of 208 tasks are balanced too."""
_RELEASED, _BALANCED = 14, 8

Favoured = Mapping[str, tuple[bool, bool]]
"""By cue, whether it points to each of the two documents that hold the evidence."""


@dataclass(frozen=True)
class Slot(Key):
    formula: str
    answer: int
    released: Favoured = field(hash=False)
    balanced: Favoured = field(hash=False)


def slots(sequence: Key, wanted: int) -> Iterator[Slot]:
    """Each 320 in a row hold every formula with every answer."""
    drawn = zip(
        count(),
        _sums(sequence),
        _cues(sequence.stream("released"), _RELEASED),
        _cues(sequence.stream("balanced"), _BALANCED),
    )
    return (
        Slot(sequence.child(place).material, formula, answer, released, balanced)
        for place, (formula, answer), released, balanced in islice(drawn, wanted)
    )


def _sums(sequence: Key) -> Iterator[tuple[str, int]]:
    stream = sequence.stream("sums")
    answers = stream.sample(range(30, 100), ANSWERS)
    while True:
        yield from stream.shuffled(product(FORMULAS, answers))


def _cues(stream: Stream, favoured: int) -> Iterator[Favoured]:
    def column() -> Sequence[bool]:
        return stream.shuffled(place < favoured for place in range(_BLOCK))

    while True:
        block = {cue: list(zip(column(), column(), strict=True)) for cue in CUES}
        yield from ({cue: block[cue][place] for cue in CUES} for place in range(_BLOCK))
