"""Grades 1,000 tests of a forged task, beside a bare shell loop over the same commands.

    python benchmarks/programs.py [TASK]

The task's tests of one command are repeated to make up the number. By default it forges the example.
"""

import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from aerbench.api.forging import forge
from aerbench.core.files import Tree, write_tree
from aerbench.core.task import Task
from aerbench.suites.programs.grading import passes
from aerbench.suites.programs.halves import GOLD, Stage, tests_of
from aerbench.suites.programs.submission import Submission

TESTS = 1000
ROUNDS = 5


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def shell_loop(task, cases, folder):
    """It only runs them: the folders are ready, nothing is isolated, and nothing is compared."""
    write_tree(folder, {"executable": task.private[GOLD]})
    (folder / "executable").chmod(0o755)
    lines = []
    for number, case in enumerate(cases):
        (command,) = case.test.commands
        write_tree(folder / str(number), {**case.test.files, ".in": command.stdin})
        lines.append(f"cd {folder}/{number}; ../executable {shlex.join(command.args)} <.in >/dev/null 2>&1")
    (folder / "loop.sh").write_text("\n".join(lines))
    return lambda: subprocess.run(["bash", folder / "loop.sh"])


def main(scratch, given=None):
    if not given:
        forge("example", out=(given := scratch / "task"))
    task = Task.load(Path(given))
    cases = list(islice(cycle(case for case in tests_of(task).cases if len(case.test.commands) == 1), TESTS))
    building, submission = timed(lambda: Submission(Tree(task.solution), Stage.of(task), ()))
    loop, ours, theirs = shell_loop(task, cases, scratch / "loop"), [], []
    for _ in range(ROUNDS):
        seconds, passed = timed(lambda: passes(cases, submission))
        assert all(passed)
        ours.append(seconds)
        theirs.append(timed(loop)[0])
    graded, bare = statistics.median(ours), statistics.median(theirs)
    print(
        f"{TESTS:,} tests: {graded:.2f} s graded, {bare:.2f} s in a shell loop, {graded / bare:.2f} x (goal 2)"
    )
    print(f"Building the submission first took {building:.2f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *sys.argv[1:])
