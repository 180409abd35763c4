"""Prints the speed figures of docs/performance.md, each beside a peer that is timed in the same run."""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from aerbench.core.budget import BudgetChange
from aerbench.core.files import Tree
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.sandbox import View
from aerbench.core.scores import Record
from aerbench.core.task import Settings
from aerbench.lab.job import Job
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm
from aerbench.sandbox import open_sandbox
from aerbench.suites import SUITES

SIM = SUITES["sim"]
AER = Path(sys.executable).with_name("aer")
KEY = Key.from_secret(fresh_secret())
CALLS = 500
ACTIONS = 100_000


def median_seconds(work, repeats=7):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def quietly(*command):
    subprocess.run(command, check=True, capture_output=True)


def show(name, seconds, goal, peer, peer_seconds):
    print(f"{name:<34}{seconds * 1000:9.1f} ms  {seconds / peer_seconds:5.1f} x {peer:<44}goal: {goal}")


def grading(task, folder):
    cases, saved = len(SIM.grader(task).tests.cases), task.save(folder)
    start = median_seconds(lambda: quietly(Path(sys.base_prefix, "bin/python3"), "-I", "-S", "-c", ""), 21)
    peer = (f"starting Python once for each of {cases} tests", start * cases)
    inside = median_seconds(lambda: SIM.grade(task, Record(Tree(task.solution))), 5)
    show("grade a Python reimplementation", inside, "3 s", *peer)
    whole = median_seconds(lambda: quietly(AER, "grade", saved, saved / "private/solution"), 5)
    show("  as a whole `aer grade`", whole, "-", *peer)


def loop(times):
    return (
        f"./target new a; for ((n = 1; n < {times}; n++)); do ./target month a study || exit; done >/dev/null"
    )


def seconds_of(result):
    if result.status:
        raise RuntimeError(result.stderr)
    return result.seconds


def acting(task, session):
    with closing(open_sandbox(View(fixed={"target": task.private["target"]}))) as bare:
        pairs = [(session.shell(loop(CALLS)), bare.exec(loop(CALLS), seconds=600)) for _ in range(5)]
    metered, direct = (statistics.median(map(seconds_of, side)) / CALLS for side in zip(*pairs, strict=True))
    show("./target from the sandbox's shell", metered, "4 x", "the bare binary from such a shell", direct)


def resident_mib():
    line = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmRSS")
    )
    return int(line.split()[1]) / 1024


def remembering(session):
    sizes = []
    for _ in range(10):
        seconds_of(session.shell(loop(ACTIONS // 10)))
        sizes.append(resident_mib())
    print(
        f"driver's memory after {ACTIONS // 10:,} actions: {sizes[0]:.1f} MiB; after {ACTIONS:,}: {sizes[-1]:.1f} MiB"
    )


def main():
    task = SIM.make(KEY, Settings(2))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        grading(task, folder)
        bare = median_seconds(lambda: quietly(sys.executable, "-c", ""), 15)
        show(
            "aer --help", median_seconds(lambda: quietly(AER, "--help"), 15), "0.3 s", "starting Python", bare
        )
        job = Job(task, Arm("benchmark", budget=BudgetChange(actions=2 * ACTIONS)))
        with open_session(job, folder) as session:
            acting(task, session)
            if "--quick" not in sys.argv:
                remembering(session)


if __name__ == "__main__":
    main()
