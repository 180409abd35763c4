"""An evolution or a challenge as one page, with no script."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from aerbench.lab.evolution.results import Challenge, Result
from aerbench.report import evolution_words
from aerbench.report.html.page import template_named

_CONTEXT = 2
_MOST_LINES = 30


def render_evolution(result: Result) -> bytes:
    page = template_named("evolution.html.j2").render(result=result, words=evolution_words, example=_example)
    return page.encode(errors="backslashreplace")


def _example(challenge: Challenge) -> Sequence[Sequence[tuple[str, bool]]]:
    """Before and after, around what differs. Each line comes with whether it does."""
    sides: tuple[list[tuple[str, bool]], ...] = [], []
    before, after = (
        [line.replace("\r", "\\r") for line in lines] for lines in (challenge.before, challenge.after)
    )
    for group in SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(_CONTEXT):
        for change, start, end, new_start, new_end in group:
            sides[0].extend((line, change != "equal") for line in before[start:end])
            sides[1].extend((line, change != "equal") for line in after[new_start:new_end])
    return [side[:_MOST_LINES] for side in sides] if any(sides) else []
