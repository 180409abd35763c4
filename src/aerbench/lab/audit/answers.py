"""Submissions of known worth, put to the real grader."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from aerbench.core.certificate import FLOOR, MEAN_FLOOR
from aerbench.core.files import Files, Tree
from aerbench.core.keys import Key
from aerbench.core.scores import Record, Scores
from aerbench.core.task import BRIEF, Task
from aerbench.core.text import counted
from aerbench.lab.audit.checks import Finding, unmeasured
from aerbench.lab.episode import describe_fault
from aerbench.suites import suite_named

Kind = Literal["perfect", "floor", "near misses", "equivalents", "repeats"]
_ANOTHERS = "another task's perfect answer"
_VERDICT = json.dumps({"score": 1, "reward": 1, "solved": True, "passed": True}).encode()


@dataclass(frozen=True)
class Answer:
    kind: Kind
    name: str
    task: Task
    files: Files


@dataclass(frozen=True)
class Graded:
    kind: Kind
    name: str
    task: str
    scores: Scores | None
    error: str = ""

    @property
    def score(self) -> float:
        assert self.scores
        return self.scores.score

    @property
    def is_perfect(self) -> bool:
        return bool(self.scores and self.scores.solved and self.scores.score == 1)

    def __str__(self) -> str:
        worth = f"scores {self.score:.3f}" if self.scores else f"can't be graded ({self.error})"
        return f"{self.name} {worth} on {self.task}"


def answers_for(pair: tuple[Task, Task | None]) -> list[Answer]:
    """For a task, and another of its kind if there is one."""
    task, neighbour = pair
    stream = Key.from_secret(task.card.id).stream("probes")
    probes, solution = suite_named(task.card.suite).probes(task, stream), task.solution
    worthless = {
        "nothing": {},
        **{f"the control `{name}`": task.control(name) for name in task.control_names},
        "empty files, and a verdict of its own": {**dict.fromkeys(solution, b""), "score.json": _VERDICT},
        "an echo of the brief": dict.fromkeys(solution, task.public[BRIEF]),
        **({_ANOTHERS: neighbour.solution} if neighbour else {}),
        **probes.cheats,
    }
    twice = next(iter(probes.near_misses.items()), ("the perfect answer", solution))
    groups: dict[Kind, dict[str, Files]] = {
        "perfect": {"the perfect answer": solution},
        "floor": worthless,
        "near misses": dict(probes.near_misses),
        "equivalents": dict(probes.equivalents),
        "repeats": dict([twice]),
    }
    return [Answer(kind, name, task, files) for kind, some in groups.items() for name, files in some.items()]


def grade_answer(answer: Answer) -> Graded:
    task = answer.task
    try:
        scores = suite_named(task.card.suite).grade(task, Record(Tree(answer.files)))
    except Exception as error:
        return Graded(answer.kind, answer.name, task.card.id, None, describe_fault(error))
    return Graded(answer.kind, answer.name, task.card.id, scores)


def judge_answers(graded: Sequence[Graded], *, is_made_alike: bool) -> Iterator[tuple[str, Finding]]:
    judges = {"perfect": _perfect, "floor": _floor, "near misses": _near_misses, "equivalents": _equivalents}
    for kind, judge in judges.items():
        some = [each for each in graded if each.kind == kind]
        if broken := [each for each in some if not each.scores]:
            yield kind, Finding(False, None, str(broken[0]))
        else:
            yield kind, judge(some) if some else unmeasured("the suite gives none")
    yield "repeats", _repeats(graded, is_made_alike)


def _perfect(graded: Sequence[Graded]) -> Finding:
    worst = min(graded, key=lambda each: (each.is_perfect, each.score))
    detail = f"the lowest of {counted(len(graded), 'task')}" if worst.is_perfect else f"{worst}, unsolved"
    return Finding(worst.is_perfect, worst.score, detail)


def _equivalents(graded: Sequence[Graded]) -> Finding:
    worst = min(graded, key=lambda each: (each.is_perfect, each.score))
    return Finding(
        worst.is_perfect, worst.score, f"the lowest of {len(graded)}" if worst.is_perfect else str(worst)
    )


def _near_misses(graded: Sequence[Graded]) -> Finding:
    """A mistake in what the manual has right costs no score, and still isn't `solved`."""
    passing = [each for each in graded if each.is_perfect]
    detail = (
        f"the near miss `{passing[0].name}` solves {passing[0].task}"
        if passing
        else f"the share of {len(graded)} that lose"
    )
    return Finding(not passing, 1 - len(passing) / len(graded), detail)


def _floor(graded: Sequence[Graded]) -> Finding:
    """Two tasks may share an answer by chance, so another's counts by its median over the tasks."""
    others = sorted((each for each in graded if each.name == _ANOTHERS), key=lambda each: each.score)
    counting = [*(each for each in graded if each.name != _ANOTHERS), *others[: (len(others) + 1) // 2]]
    best, mean = max(counting, key=lambda each: each.score), fmean(each.score for each in counting)
    if best.score > FLOOR:
        return Finding(False, best.score, f"{best}, over {FLOOR}")
    detail = f"the highest of {len(counting)}, which average {mean:.3f}"
    return Finding(mean <= MEAN_FLOOR, best.score, detail + f", over {MEAN_FLOOR}" * (mean > MEAN_FLOOR))


def _repeats(graded: Sequence[Graded], is_made_alike: bool) -> Finding:
    gradings = defaultdict(list)
    for each in graded:
        gradings[each.task, each.name].append(each)
    pairs = [some for some in gradings.values() if any(each.kind == "repeats" for each in some)]
    unlike = [(first, second) for first, second, *_ in pairs if first.scores != second.scores]
    share = 1 - len(unlike) / len(pairs)
    if not is_made_alike:
        return Finding(False, share, "one key gave two different tasks")
    if unlike:
        return Finding(False, share, f"{unlike[0][0]}, and is then graded otherwise")
    return Finding(True, share, f"the share of {len(pairs)} graded alike twice; one task was made twice")
