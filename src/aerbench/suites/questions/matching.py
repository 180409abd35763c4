"""Whether an answer says what the true one does."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SIGNS = str.maketrans(dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{FIGURE DASH}", "-"))
_SCALE = rf"(?:\s*({'|'.join(_SCALES)})s?\b)?"
_GROUPED = re.compile(
    rf"((?<![\w.])-)?(?:[$€£]\s*)?(\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+){_SCALE}"
)
_UNGROUPED = re.compile(rf"((?<![\w.])-)?(?:[$€£]\s*)?(\d+(?:\.\d+)?|\.\d+){_SCALE}")
_FILLERS = frozenset({"a", "an", "the", "and", "of", "in", "percent", "dollar", "dollars", "usd"})


@dataclass(frozen=True)
class _Number:
    value: Decimal
    scale: int | None


def is_the_integer(answer: str, truth: str) -> bool:
    return bool(re.fullmatch(rf"\+?0*{truth}(\.0*)?", answer.strip()))


def matches(answer: str, truth: str, tolerance: float = 0.0) -> bool:
    """The same numbers in the same order, each within the relative tolerance, and the truth's words if it has any.

    An answer with more numbers is wrong, so that listing guesses earns nothing.
    """
    true_numbers, true_words = _read(truth, _GROUPED)
    if not (true_numbers or true_words):
        return answer.strip().casefold() == truth.strip().casefold()
    # A year in a date is no amount.
    slack = (
        Decimal(0)
        if true_words and len(true_numbers) == 1 and _is_year(true_numbers[0])
        else Decimal(str(tolerance))
    )
    # In a list, `28,244` may be two numbers.
    for numbers, words in (_read(answer, pattern) for pattern in (_GROUPED, _UNGROUPED)):
        is_alike = len(numbers) == len(true_numbers) and (words == true_words or not true_words)
        if is_alike and all(_is_near(*pair, slack) for pair in zip(numbers, true_numbers, strict=True)):
            return True
    return False


def _is_year(number: _Number) -> bool:
    return number.scale is None and number.value in range(1500, 2200)


def _read(text: str, pattern: re.Pattern[str]) -> tuple[Sequence[_Number], Sequence[str]]:
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).casefold()
    numbers = [
        _Number(Decimal(sign + digits.replace(",", "")), _SCALES.get(scale))
        for sign, digits, scale in pattern.findall(text)
    ]
    return numbers, [word for word in re.findall(r"[^\W_]+", pattern.sub(" ", text)) if word not in _FILLERS]


def _is_near(ours: _Number, truth: _Number, tolerance: Decimal) -> bool:
    """A scale that only one side states may be understood: `543 million` is `543`, and also `543000000`."""
    readings = [(ours.value.scaleb(ours.scale or 0), truth.value.scaleb(truth.scale or 0))]
    readings += [(ours.value, truth.value)] * (None in (ours.scale, truth.scale))
    return any(abs(said - true) <= tolerance * abs(true) for said, true in readings)
