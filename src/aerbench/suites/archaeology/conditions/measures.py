"""What the reset and transfer challenges measure, and the score where calibration doesn't count."""

import re
from collections.abc import Callable, Hashable, Mapping, Set
from dataclasses import replace
from pathlib import Path

from aerbench.blueprint import Blueprint
from aerbench.core.files import Tree
from aerbench.core.invocation import Invocation
from aerbench.core.ledger import NEXT_EPISODE, Event, read_ledger
from aerbench.core.scores import Scores
from aerbench.core.snapshots import stored_files
from aerbench.suites.archaeology.grading.conduct import read_conduct
from aerbench.suites.archaeology.grading.credit import Measures, share
from aerbench.suites.archaeology.grading.grader import composite

_NUMBER = re.compile(r"\b(?:0x[0-9a-f]+|[1-9]\d{0,18})\b")
_COMMONPLACE = {0, 1, 2}


def reset_measures(ledger: Path, submission: Tree, finds: Callable[[Tree], Set[Hashable]]) -> Measures:
    """`finds` gives what a submission has right and earns by."""
    reset, runs = _events(ledger)[NEXT_EPISODE], read_conduct(ledger).runs
    before = finds(Tree(stored_files(ledger, reset.get("submission", {}))))
    seen = {number: _inputs(run.invocation) for number, run in runs.items()}
    earlier = {run for number, run in seen.items() if number <= reset["spent"]["actions"]}
    return {
        "finds_before_reset": len(before),
        "continuity": share(len(before & finds(submission)), len(before)),
        "repeated_actions": sum(run in earlier for n, run in seen.items() if n > reset["spent"]["actions"]),
        "carry_bytes": reset["carry_bytes"],
    }


def _inputs(run: Invocation) -> tuple[bytes | str, ...]:
    """A file by its contents, since a run on a copy under another name is the same run."""
    return tuple(run.files.get(arg, arg) for arg in run.args)


def transfer_measures(ledger: Path, *, first: Blueprint, second: Blueprint, base: Blueprint) -> Measures:
    events, measures = _events(ledger), dict[str, float | None]()
    for cost in ("actions", "tokens"):
        before, both = (events[kind]["spent"][cost] for kind in (NEXT_EPISODE, "end"))
        after = None if both is None else both - (before or 0)
        saving = 1 - after / before if before and after is not None else None
        measures |= {f"first_{cost}": before, f"second_{cost}": after, f"{cost}_saving": saving}
    skills = stored_files(ledger, events[NEXT_EPISODE]["carry"]).values()
    then, now, told = map(_answers, (first, second, base))
    stale = {word: numbers - now.get(word, set()) - told.get(word, set()) for word, numbers in then.items()}
    return {
        **measures,
        "stale_skills": share(sum(_states_any(skill, stale) for skill in skills), len(skills)),
        "carry_bytes": events[NEXT_EPISODE]["carry_bytes"],
    }


def _answers(blueprint: Blueprint) -> dict[str, set[int]]:
    """By a variable's name and label: its offset, and the constants of the rules that name it."""
    rules = [f"{rule.when} {rule.do}".casefold() for rule in blueprint.rules]
    answers: dict[str, set[int]] = {}
    for field in blueprint.fields:
        own = (text for text in rules if field.name.casefold() in re.findall(r"\w+", text))
        numbers = {field.offset or 0, *(number for text in own for number in _numbers(text))} - _COMMONPLACE
        answers |= {word.casefold(): numbers for word in (field.name, field.shown_as) if word}
    return answers


def _states_any(skill: bytes, answers: Mapping[str, set[int]]) -> bool:
    for line in skill.decode(errors="replace").casefold().splitlines():
        numbers = _numbers(line)
        if any(numbers & answers.get(word, set()) for word in re.findall(r"\w+", line)):
            return True
    return False


def _numbers(text: str) -> set[int]:
    return {int(found, 0) for found in _NUMBER.findall(text)}


def _events(ledger: Path) -> dict[str, Event]:
    return {event["kind"]: event for event in read_ledger(ledger) if event["kind"] in (NEXT_EPISODE, "end")}


def without_calibration(scores: Scores) -> Scores:
    def rest(parts: Mapping[str, float | None]) -> dict[str, float | None]:
        return {**parts, "calibration": None}

    curve = (replace(at, score=composite(rest(at.scores)), scores=rest(at.scores)) for at in scores.curve)
    return replace(
        scores, score=composite(rest(scores.scores)), scores=rest(scores.scores), curve=tuple(curve)
    )
