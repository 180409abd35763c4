"""A task's meaning: its question, and twelve documents of six records."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from aerbench.core.keys import Stream

FORMULAS: Mapping[str, Callable[[int, int, int], Fraction | int]] = {
    "x - y": lambda x, y, z: x - y,
    "x + y": lambda x, y, z: x + y,
    "x + y - z": lambda x, y, z: x + y - z,
    "100 * x / y": lambda x, y, z: Fraction(100 * x, y),
    "z - (x + y)": lambda x, y, z: z - (x + y),
}
RECORDS = 6
_CATEGORIES = (
    *("freight", "insurance", "interest", "licences", "marketing", "payroll"),
    *("rent", "repairs", "royalties", "storage", "training", "travel"),
)
_BASES = ("accrual", "cash")
_SYLLABLES = tuple(first + last for first in "bdfgklmnprstvz" for last in "aeiou")
_WINDOW = 40
"""An amount and its near misses are drawn from so many neighbouring values, so that size doesn't tell them apart."""
_MISSES = 5


@dataclass(frozen=True)
class Record:
    entity: str
    period: str
    category: str
    status: str
    version: str
    basis: str
    amount: int


@dataclass(frozen=True)
class Books:
    formula: str
    z: int
    """The question states it, so that each document of the evidence holds one operand."""
    wanted: tuple[Record, Record]
    documents: tuple[tuple[Record, ...], ...]
    serials: tuple[str, ...]
    evidence: tuple[int, int]
    """The documents that hold x and y."""
    keys: tuple[int, ...]
    """In each document, the place of the record that is wanted, or nearly is."""

    @property
    def question(self) -> str:
        x, y = self.wanted
        return (
            f"For {x.entity} in {x.period}, let x be the amount of {x.category} and y the amount of {y.category}. "
            f"Count only records with status {x.status}, version {x.version} and basis {x.basis}. "
            + f"Let z be {self.z}. " * ("z" in self.formula)
            + f"What is {self.formula}?"
        )


def draw_books(stream: Stream, formula: str, answer: int) -> Books:
    entities = ["".join(stream.sample(_SYLLABLES, 3)).capitalize() for _ in range(3)]
    year = stream.between(2030, 2060)
    periods = stream.sample(
        [f"{each}-Q{quarter}" for each in (year, year + 1) for quarter in (1, 2, 3, 4)], 3
    )
    categories, bases, version = stream.shuffled(_CATEGORIES), stream.shuffled(_BASES), stream.between(3, 6)
    z, amounts, spare = _amounts(stream, formula, answer)
    wanted = [
        Record(entities[0], periods[0], categories[side], "final", f"v{version}", bases[0], amounts[side][0])
        for side in (0, 1)
    ]
    last, statuses = stream.between(0, 1), stream.shuffled(("cancelled", "draft"))
    keys = list(wanted)
    for side, record in enumerate(wanted):
        misses = [
            replace(record, period=periods[1 + side]),
            replace(record, entity=entities[1 + side]),
            replace(record, version=f"v{version - 1 - side}"),
            replace(record, status=statuses[side]),
            replace(record, basis=bases[1]) if side == last else replace(record, category=categories[2]),
        ]
        keys += [replace(miss, amount=amount) for miss, amount in zip(misses, amounts[side][1:], strict=True)]

    def filler() -> Record:
        return Record(
            stream.choice(entities),
            stream.choice(periods),
            stream.choice(categories[2:]),
            stream.choice(("final", "final", *statuses)),
            f"v{version - stream.between(0, 2)}",
            stream.choice(bases),
            stream.choice(spare),
        )

    order = stream.shuffled(range(len(keys)))
    places = [stream.between(0, RECORDS - 1) for _ in order]
    return Books(
        formula,
        z,
        (wanted[0], wanted[1]),
        tuple(
            tuple(keys[key] if at == place else filler() for at in range(RECORDS))
            for key, place in zip(order, places, strict=True)
        ),
        tuple(
            "".join(stream.sample("bcdfghjkmnpqrstvwxz", 3)) + letter
            for letter in stream.shuffled("abcdefghijkl")
        ),
        (order.index(0), order.index(1)),
        tuple(places),
    )


def _amounts(stream: Stream, formula: str, answer: int) -> tuple[int, list[list[int]], Sequence[int]]:
    """z; x and y, each before its near misses; and amounts for other records. Only x with y gives the answer."""
    while True:
        x, y, z = _operands(stream, formula, answer)
        ranges = [_window(stream, x, 1), _window(stream, y, 100 if "/" in formula else 1)]
        windows = [[value for value in window if value != answer] for window in ranges]
        amounts = [
            [true, *stream.sample((value for value in window if value != true), _MISSES)]
            for true, window in zip((x, y), windows, strict=True)
        ]
        right = sum(FORMULAS[formula](first, second, z) == answer for first, second in product(*amounts))
        if right == 1 and answer not in (x, y, z):
            return z, amounts, [*windows[0], *windows[1]]


def _operands(stream: Stream, formula: str, answer: int) -> tuple[int, int, int]:
    first, second = stream.between(100, 900), stream.between(100, 900)
    part, times = stream.between(1, answer - 1), stream.between(11, 60)
    return {
        "x - y": (first + answer, first, 0),
        "x + y": (part, answer - part, 0),
        "x + y - z": (first, second, first + second - answer),
        "100 * x / y": (answer * times, 100 * times, 0),
        "z - (x + y)": (first, second, first + second + answer),
    }[formula]


def _window(stream: Stream, value: int, step: int) -> range:
    start = max(step, value - step * stream.between(0, _WINDOW - 1))
    return range(start, start + step * _WINDOW, step)
