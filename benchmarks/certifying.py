"""Prints what it costs to generate and certify a level 2 task on one core, at scale 1 and at scale 10."""

import os
import statistics
import sys
import time

from aerbench.core.keys import Key, fresh_secret
from aerbench.core.task import Settings
from aerbench.sandbox.compiler import compile_c
from aerbench.suites import SUITES


def timed(work, *args):
    started = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - started, result


def main(names):
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    key = Key.from_secret(fresh_secret())
    print(
        "| suite | scale 1 | against compiling its target | scale 10 | against scale 1 |\n|---|---|---|---|---|"
    )
    for name in names:
        suite = SUITES[name]
        made = [timed(suite.make, key.child(index), Settings(2)) for index in range(5)]
        small = statistics.median(seconds for seconds, _ in made)
        peer = statistics.median(timed(compile_c, suite.grader(task).truth.to_c())[0] for _, task in made)
        large, _ = timed(suite.make, key, Settings(2, scale=10))
        print(
            f"| {name} | {small:.1f} s | {small / peer:.1f} x | {large:.0f} s | {large / small:.1f} x |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or ["sim", "vm", "archive"])
