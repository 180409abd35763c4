"""Reads one cell as a score."""

import re
import unicodedata

from aerbench.stats.tables.sheet import quoted

_MISSING = frozenset(("", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n"))
_PASSES = "true t yes y pass passed success solved resolved correct c wahr vrai verdadero vero \u2713"
_FAILS = "false f no n fail failed failure unsolved unresolved incorrect i falsch faux falso \u2717"
_WORDS = dict.fromkeys(_PASSES.split(), 1.0) | dict.fromkeys(_FAILS.split(), 0.0)
_NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)\s*(%?)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_AS_TEXT = re.compile(r"""^'|^="(.*)"$""")
_ROUNDING = 1e-9


def read_score(cell: str, scale: float) -> float | None:
    """The share of `scale`, or None for no score. A ValueError gives the cause and the remedy."""
    text = _AS_TEXT.sub(r"\1", unicodedata.normalize("NFKC", cell)).casefold().replace("\u2212", "-")
    if text in _MISSING:
        return None
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        raise ValueError(
            f"{quoted(cell)} is not a score. Write a number, true or false, or nothing for no score; "
            "or name another column with --score-column."
        )
    if scale >= 1000 and _THOUSANDS.fullmatch(text):
        raise ValueError(
            f"{quoted(cell)} could hold a decimal mark or a thousands mark. Write it with neither."
        )
    full = 100.0 if number[2] else scale
    score = float(number[1].replace(",", ".")) / full
    if not -_ROUNDING <= score <= 1 + _ROUNDING:
        remedy = (
            "Shift the scores to start at 0." if score < 0 else "Give the full score, as in --full-score 100."
        )
        raise ValueError(f"the score {quoted(cell)} is outside 0 to {full:g}. {remedy}")
    return min(max(0.0, score), 1.0)
