"""Seven checks, which a transform passes on every task that it is used on."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path

from aerbench.core.errors import InputError
from aerbench.core.files import digest_of
from aerbench.core.presentation import Json, Knob, Presentation, Surfaces, Written
from aerbench.core.sandbox import Sandbox, View
from aerbench.core.task import Task
from aerbench.sandbox import open_sandbox
from aerbench.transforms.written.running import LIMITS, Result, run

CHECKS = {
    "task": "the task and its answer are unchanged",
    "information": "the same information is available",
    "resources": "access and resources are the same",
    "scoring": "the scoring is the same",
    "surface": "only the declared surface changes",
    "identity": "it doesn't depend on a task's identity or answer",
    "replay": "it replays and inverts",
}
_AT_ONCE = 64
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,47}")
_BLINDED = ("id", "question", "content")


class Rejected(InputError):
    def __init__(self, transform: str, check: str, reason: str) -> None:
        super().__init__(f"the transform {transform} fails the check that {CHECKS[check]}: {reason}.")
        self.transform, self.check, self.reason = transform, check, reason

    def __reduce__(self) -> tuple[type, tuple[str, str, str]]:
        return Rejected, (self.transform, self.check, self.reason)


@dataclass(frozen=True)
class _Case:
    shown: Json
    seed: str
    knobs: Mapping[str, Knob]


def shown_of(task: Task, presentation: Presentation) -> Json:
    """What a transform is given. It holds no answer."""
    shown = {
        "id": task.card.id,
        "question": presentation.question,
        "content": presentation.content,
        "limits": {**asdict(task.card.budget), **presentation.limits},
        "scoring": presentation.scoring,
        "surfaces": {name: knob.value for name, knob in presentation.knobs.items()},
    }
    return json.loads(json.dumps(shown))


def passed(
    transforms: Sequence[Written], tasks: Sequence[tuple[Task, Presentation]], hidden: tuple[Path, ...] = ()
) -> list[Surfaces]:
    """For each task, the surfaces that these transforms change, one after another. Raises Rejected."""
    cases = [_Case(shown_of(task, each), digest_of(task.private), each.knobs) for task, each in tasks]
    with closing(open_sandbox(View(hidden=hidden), LIMITS)) as sandbox:
        for transform in transforms:
            batches = (cases[at : at + _AT_ONCE] for at in range(0, len(cases), _AT_ONCE))
            cases = [case for batch in batches for case in _through(sandbox, transform, batch)]
    return [
        {name: value for name, value in case.shown["surfaces"].items() if value != case.knobs[name].value}
        for case in cases
    ]


def _through(sandbox: Sandbox, transform: Written, cases: Sequence[_Case]) -> Iterator[_Case]:
    """Each run has a process of its own, so `inverse` can't be told by `forward` what it lost.

    The blind run takes the tasks backwards, and is the replay too. Only where it differs does another say why.
    """
    plain = [(case.shown, case.seed) for case in cases]
    first = run(sandbox, transform, plain)
    if error := next(filter(None, (result.error for result in first)), None):
        raise Rejected(transform.name, "replay", f"it doesn't run ({error})")
    blind = run(sandbox, transform, [(_blinded(shown), seed) for shown, seed in plain[::-1]])[::-1]
    is_steady = list(map(_surfaces, blind)) == list(map(_surfaces, first))
    again = first if is_steady else run(sandbox, transform, plain[::-1])[::-1]
    changed = [(result.shown, case.seed) for result, case in zip(first, cases, strict=True)]
    back = run(sandbox, transform, changed, "inverse")
    for case, *results in zip(cases, first, again, blind, back, strict=True):
        for check, reason in _flaws(case, *results):
            raise Rejected(transform.name, check, reason)
        yield _Case(results[0].shown, digest_of({case.seed: transform.code.encode()}), case.knobs)


def _surfaces(result: Result) -> Json:
    return result.shown.get("surfaces") if isinstance(result.shown, dict) else None


def _flaws(
    case: _Case, first: Result, again: Result, blind: Result, back: Result
) -> Iterator[tuple[str, str]]:
    """Only the first is asked for, so each check may rest on those before it."""
    before, after = case.shown, first.shown
    if not isinstance(_surfaces(first), dict):
        yield "replay", "`forward` must return what it was given, changed"
    yield from _in_substance(before, after, case.knobs)
    yield from _in_surface(before, after, first.changes, case.knobs)
    if again.shown != after:
        yield "replay", "it gave another result when run again. Draw only from `random`"
    if _surfaces(blind) != after["surfaces"]:
        yield "identity", "it gives other surfaces, or fails, once the id, question and content are blanked"
    if back.error:
        yield "replay", f"`inverse` doesn't run ({back.error})"
    elif back.shown != before:
        yield "replay", "`inverse` doesn't give back what `forward` was given"


def _in_substance(before: Json, after: Json, knobs: Mapping[str, Knob]) -> Iterator[tuple[str, str]]:
    for part in ("id", "question"):
        if after.get(part) != before[part]:
            yield "task", f"it changes the {part}"
    if after.get("content") != before["content"]:
        was, now = (Counter(_items(each.get("content"))) for each in (before, after))
        if now - was:
            yield "task", "it alters or adds to the content that the answer follows from"
        if was - now:
            yield "information", "it leaves out some of the content"
    for name, knob in knobs.items():
        if loss := _loss(knob, after["surfaces"].get(name)):
            yield "information", f"`{name}` {loss}"
    if after.get("limits") != before["limits"]:
        yield "resources", "it changes the limits"
    if after.get("scoring") != before["scoring"]:
        yield "scoring", "it changes how an answer is judged"


def _in_surface(
    before: Json, after: Json, declared: Sequence[str] | None, knobs: Mapping[str, Knob]
) -> Iterator[tuple[str, str]]:
    if declared is None:
        yield "surface", "it has no list CHANGES"
    if unknown := sorted({*after["surfaces"], *(declared or ())} - {*knobs} | after.keys() - before.keys()):
        yield "surface", f"there is no surface {unknown[0][:60]!r}. Choose from {', '.join(knobs)}"
    if after.get("content", ...) != before["content"]:
        yield "surface", "it rearranges the content, which only the surfaces may do"
    for name in knobs:
        if after["surfaces"][name] != before["surfaces"][name] and name not in (declared or ()):
            yield "surface", f"it changes `{name}`, which isn't in CHANGES"


def are_sound(surfaces: Surfaces, knobs: Mapping[str, Knob]) -> bool:
    """Whether some transform could have passed with these."""
    return all(name in knobs and not _loss(knobs[name], value) for name, value in surfaces.items())


def _loss(knob: Knob, value: Json) -> str | None:
    """Why this value would hide something, or mislead."""
    if knob.kind == "choice":
        return None if value in knob.choices else f"must be one of {', '.join(knob.choices)}"
    if not isinstance(value, list) or len(value) != len(knob.value):
        return f"must keep its {len(knob.value)} entries"
    if knob.kind == "labels":
        return (
            None
            if all(each in knob.choices for each in value)
            else f"may hold only {', '.join(knob.choices)}"
        )
    if knob.kind == "names":
        if not all(isinstance(name, str) and _NAME.fullmatch(name) for name in value):
            return "must hold words of up to 48 letters, digits, `_` and `-`, that begin with a letter"
        taken = {*knob.value, *knob.choices}
        clash = any(new != old and new in taken for old, new in zip(knob.value, value, strict=True))
        return "gives a name that is taken" if clash or len(set(value)) < len(value) else None
    pairs = zip(knob.value, value, strict=True) if knob.kind == "orders" else [(knob.value, value)]
    is_whole = all(
        isinstance(new, list) and sorted(map(repr, old)) == sorted(map(repr, new)) for old, new in pairs
    )
    return None if is_whole else "must show each item exactly once"


def _items(content: Json) -> Iterator[str]:
    if isinstance(content, list):
        yield from (item for each in content for item in _items(each))
    elif content is not None:
        yield json.dumps(content, sort_keys=True)


def _blinded(shown: Json) -> Json:
    return {name: _blank(value) if name in _BLINDED else value for name, value in shown.items()}


def _blank(value: Json) -> Json:
    if isinstance(value, dict):
        return {name: _blank(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_blank(inner) for inner in value]
    return None if value is None else type(value)()
