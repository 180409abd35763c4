"""Calibration on a mutated program: the changes that a submission claims, each tried by running it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from aerbench.core.errors import InputError
from aerbench.core.files import Files, under
from aerbench.core.task import Task
from aerbench.core.yaml_form import Form
from aerbench.suites.programs import limits
from aerbench.suites.programs.cases import Command, Outcome, Test
from aerbench.suites.programs.halves import GOLD, Stage
from aerbench.suites.programs.running import Runner
from aerbench.suites.programs.target import require_runnable

CLAIMS = "changes.yaml"
SINGLES = "singles"
"""The private half's folder of builds that each have one of the changes."""
UNCHANGED = "original/program"


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    args: list[str] = []
    stdin: str = ""
    stdout: str = ""
    confidence: Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class _Claim:
    test: Test
    stdout: bytes
    confidence: float


def calibration(task: Task, submission: Files, hidden: tuple[Path, ...]) -> tuple[float | None, list[str]]:
    """The sum of 2py - p² over the true changes and the claims of none, over the true changes; and the problems."""
    singles, stage = under(SINGLES, task.private), Stage.of(task)
    if not singles:
        return None, []
    claims, problems = _read(submission.get(CLAIMS, b""), stage)

    def outcomes(binary: bytes) -> list[Outcome | None]:
        with Runner.of_binary(binary, stage, hidden) as runner:
            return runner.run([claim.test for claim in claims], most_stops=limits.MAX_STOPS)

    truth, before = (outcomes(task.secret_file(name)) for name in (GOLD, UNCHANGED))
    shown = [
        [now != was for now, was in zip(outcomes(each), before, strict=True)] for each in singles.values()
    ]
    judged = [shows.index(True) for shows in shown if any(shows)]
    idle = [index for index in range(len(claims)) if not any(shows[index] for shows in shown)]

    def is_right(index: int) -> bool:
        now, was = truth[index], before[index]
        return bool(now and was and was.replies[0].stdout != now.replies[0].stdout == claims[index].stdout)

    earned = sum(2 * claims[index].confidence * is_right(index) for index in judged)
    staked = sum(claims[index].confidence ** 2 for index in judged + idle)
    return max(0.0, (earned - staked) / len(singles)), problems


def _read(text: bytes, stage: Stage) -> tuple[list[_Claim], list[str]]:
    try:
        form = Form(text, CLAIMS)
    except InputError as error:
        return [], [str(error)]
    entries = form.values or []
    if not isinstance(entries, list) or len(entries) > limits.MAX_CLAIMS:
        return [], [f"{CLAIMS} must be a list of at most {limits.MAX_CLAIMS} entries"]
    claims, problems = [], []
    for number, values in enumerate(entries):
        try:
            with form.at(number):
                entry = _Entry.model_validate(values)
            test = Test((Command(tuple(entry.args), entry.stdin.encode()),))
            require_runnable(test, stage.program)
            claims.append(_Claim(test, entry.stdout.encode(), entry.confidence))
        except InputError as error:
            problems.append(str(error))
        except ValueError as error:
            problems.append(f"{CLAIMS}, entry {number + 1}: {error}")
    return claims, problems
