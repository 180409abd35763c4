"""An episode's stored explanation, as the page's script shows it."""

from collections.abc import Iterator
from dataclasses import asdict
from difflib import SequenceMatcher
from pathlib import Path

from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.core.explanation import Explanation
from aerbench.report.html.excerpts import excerpt

_MOST_LINES = 1000
"""Of each side of a diff, whose time is quadratic."""


def explained(path: Path, most: int) -> dict[str, object]:
    text = excerpt(path, most)
    if text.problem or text.tail:
        return {"problem": text.problem or "is too large to show"}
    try:
        found = stored.load(Explanation, text.head.encode(), name=path.name)
    except InputError:
        return {"problem": "is damaged"}
    failure = found.failure and {
        "title": found.failure.title,
        "given": found.failure.given,
        "diff": list(_diff(found.failure.expected, found.failure.actual)),
    }
    return {**asdict(found), "failure": failure}


def _diff(expected: str, actual: str) -> Iterator[tuple[str, str]]:
    """Every line, as `same`, `expected` or `actual`."""
    old, new = expected.splitlines()[:_MOST_LINES], actual.splitlines()[:_MOST_LINES]
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from (("same" if change == "equal" else "expected", line) for line in old[old_start:old_end])
        if change != "equal":
            yield from (("actual", line) for line in new[new_start:new_end])
