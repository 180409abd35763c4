"""Prints what it costs, on one core, to generate and certify a task, and to grade an episode on all seven scores.

With `--scale` it also times a level 2 task at scale 10.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from aerbench.core.files import into
from aerbench.core.invocation import TARGET
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.task import SUBMISSION, Settings
from aerbench.lab.job import Job
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm
from aerbench.sandbox.compiler import compile_c
from aerbench.suites import SUITES
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.shipped import FAMILIES
from aerbench.suites.archaeology.spec import SPEC

TASKS = 3
CITED = 10


def timed(work, *args):
    started = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - started, result


def grading_seconds(suite, task):
    """Of an episode that spends all its actions, and hands in the truth with citations for every entry."""
    examiner = Examiner(suite.world(task), task.card.settings)
    runs = suite.family.experiments(examiner, Key.from_secret("benchmark").stream(), None)
    cited = task.solution[SPEC].replace(b"{name:", b"{evidence: [1-%d], name:" % CITED)
    with tempfile.TemporaryDirectory() as folder:
        with open_session(Job(task, Arm("benchmark")), Path(folder)) as session:
            for _ in range(task.card.budget.actions):
                session.call(TARGET, next(runs).arguments())
            session.write(into(SUBMISSION, {**task.solution, SPEC: cited}))
            *_, record = session.finish("submitted")
        seconds, scores = timed(suite.grade, task, record)
    assert scores.solved
    assert None not in scores.scores.values()
    return seconds


def cells(suite, key, with_scale):
    for level in (2, 5):
        made = [timed(suite.make, key.child(level, index), Settings(level)) for index in range(TASKS)]
        seconds, task = statistics.median(seconds for seconds, _ in made), made[0][1]
        peer, _ = timed(compile_c, suite.grader(task).truth.to_c())
        yield f"{seconds:.1f} s, {seconds / peer:.0f} x"
    seconds = grading_seconds(suite, task)
    yield f"{seconds:.1f} s, {seconds / peer:.0f} x"
    if with_scale:
        yield f"{timed(suite.make, key, Settings(2, scale=10))[0]:.0f} s"


def main(names, with_scale):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    key = Key.from_secret(fresh_secret())
    headings = ["suite", "level 2", "level 5", "grading level 5", *["level 2 at scale 10"] * with_scale]
    print("Each time is followed by its ratio to compiling the task's target.\n")
    print("|", " | ".join(headings), "|\n|" + "---|" * len(headings))
    for name in names or [family.name for family in FAMILIES]:
        print("|", " | ".join([name, *cells(SUITES[name], key, with_scale)]), "|", flush=True)


if __name__ == "__main__":
    main([name for name in sys.argv[1:] if name != "--scale"], "--scale" in sys.argv)
