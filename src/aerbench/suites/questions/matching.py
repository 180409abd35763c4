"""Whether an answer says what the true one does."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import product

_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
_SHORT_SCALE = re.compile(r"(?<=\d)\s*(k|mn?|bn?|tn)\b")
_SURELY_SCALED = re.compile(r"[$€£]|\d\s*[mbt]n\b")
"""Elsewhere in a truth the letter may be part of a name or a unit: `4b`, `100 m`."""
_SIGNS = str.maketrans(dict.fromkeys("\N{MINUS SIGN}\N{HYPHEN}\N{EN DASH}\N{FIGURE DASH}", "-"))
_SIGN = r"((?<![\w.])-|\b(?:minus|negative)\s+)?(?:[$€£]\s*)?"
_PLAIN = r"(?:\d+(?:\.\d+)?|(?<![^\W\d])\.\d+)(?:e[-+]?\d{1,3}\b)?"
_SCALE = rf"(?:\s*({'|'.join(_SCALES)})s?\b)?"
_GROUPED = re.compile(rf"{_SIGN}([1-9]\d{{0,2}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|{_PLAIN}){_SCALE}")
_UNGROUPED = re.compile(rf"{_SIGN}({_PLAIN}){_SCALE}")
_TIGHT_LIST = re.compile(r"\[\S+\]")
_YEAR = re.compile(r"(1[5-9]|2[01])\d\d")
_SYMBOLS = "<>≤≥+#"
_WORD = re.compile(rf"[^\s{_SYMBOLS}]+[+#]*|[<>≤≥]")
_FILLERS = frozenset({"a", "an", "the", "and", "of", "in", "percent", "dollar", "dollars", "usd"})


@dataclass(frozen=True)
class _Number:
    value: Fraction
    scale: int | None
    may_be_a_year: bool


@dataclass(frozen=True)
class _Reading:
    numbers: Sequence[_Number]
    words: Sequence[str]


def is_the_integer(answer: str, truth: str) -> bool:
    return bool(re.fullmatch(rf"\+?0*{truth}(\.0*)?", answer.strip()))


def matches(answer: str, truth: str, tolerance: float = 0.0) -> bool:
    """The same numbers in the same order, each within the relative tolerance, and the truth's words if it has any.

    An answer with more numbers is wrong, so that listing guesses earns nothing.
    """
    answer, truth = _plain(answer), _plain(truth)
    if _SURELY_SCALED.search(truth):
        answer, truth = _spelt_out(answer), _spelt_out(truth)
    true = _read(truth, _GROUPED)
    if not true.words:
        if not true.numbers:
            return answer == truth
        answer = _spelt_out(answer)
    # In a list, `28,244` may be two numbers.
    truths = [true, _read(truth, _UNGROUPED)] if _TIGHT_LIST.fullmatch(truth) else [true]
    answers = (_read(answer, pattern) for pattern in (_GROUPED, _UNGROUPED))
    return any(_agree(*pair, Fraction(str(tolerance))) for pair in product(answers, truths))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).casefold().strip()


def _spelt_out(text: str) -> str:
    return _SHORT_SCALE.sub(lambda found: f" {_SHORT_SCALES[found[1][0]]}", text)


def _read(text: str, pattern: re.Pattern[str]) -> _Reading:
    numbers = [
        _Number(
            Fraction(Decimal(digits.replace(",", ""))) * (-1 if sign else 1),
            _SCALES.get(scale),
            not (sign or scale) and bool(_YEAR.fullmatch(digits)),
        )
        for sign, digits, scale in pattern.findall(text)
    ]
    # `\w` leaves out the marks that are the vowels of many scripts.
    kept = (
        each if unicodedata.category(each)[0] in "LMN" or each in _SYMBOLS else " "
        for each in pattern.sub(" ", text)
    )
    words = _WORD.findall("".join(kept))
    # At the end it is no article: `vitamin A`.
    is_lettered = words[-1:] == ["a"] and bool(re.search(r"a\W*$", text))
    return _Reading(numbers, [word for word in words if word not in _FILLERS] + ["a"] * is_lettered)


def _agree(ours: _Reading, truth: _Reading, tolerance: Fraction) -> bool:
    """A year that stands with anything else, as in a date, is no amount and must be exact."""
    if len(ours.numbers) != len(truth.numbers) or (truth.words and ours.words != truth.words):
        return False
    is_alone = len(truth.numbers) == 1 and not truth.words
    return all(
        _is_near(said, true, Fraction(0) if true.may_be_a_year and not is_alone else tolerance)
        for said, true in zip(ours.numbers, truth.numbers, strict=True)
    )


def _is_near(ours: _Number, truth: _Number, tolerance: Fraction) -> bool:
    """A scale that only one side states may be understood: `543 million` is `543`, and also `543000000`."""
    readings = [(ours.value * (ours.scale or 1), truth.value * (truth.scale or 1))]
    readings += [(ours.value, truth.value)] * (None in (ours.scale, truth.scale))
    return any(abs(said - true) <= tolerance * abs(true) for said, true in readings)
