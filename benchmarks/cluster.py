"""Two Dask workers against one, on the same study, with the local pool beside them.

Each time is of a whole `carry_out` on tasks that are yet to be made: connecting, checking the workers, generating,
running, and writing the report. A short run first does each process's imports.
"""

import argparse
import os
import tempfile
import time
from itertools import count
from pathlib import Path

from loopback_cluster import loopback_cluster

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.core.model import ModelSpec

_RUNS = count()
_SAMPLE = 6


def timed(folder: Path, tasks: int, **where: object) -> tuple[float, list[float]]:
    arms = arms_of(["g7"], models=[ModelSpec("scripted/careful")])
    plan = plan_run(
        "worlds", arms, level=2, options={"family": "closed"}, count=tasks, secret="cluster", **where
    )
    start = time.monotonic()
    done = carry_out(plan, folder / f"run-{next(_RUNS)}")
    seconds = time.monotonic() - start
    if not done.complete:
        raise SystemExit([episode.error for episode in done.episodes if not episode.scores])
    return seconds, [episode.scores.score for episode in done.episodes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=18, help="about how long one worker is to take")
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        timed(folder, 1, jobs=1)
        tasks = max(2, round(seconds * _SAMPLE / timed(folder, _SAMPLE, jobs=1)[0]))
        print(f"{tasks} closed worlds of level 2, g7 on the scripted model. Load: {os.getloadavg()[0]:.1f}")
        found = {"local pool": [timed(folder, tasks, jobs=jobs) for jobs in (1, 2)], "Dask": []}
        with loopback_cluster(folder) as cluster:
            for workers in (1, 2):
                cluster.add_worker()
                timed(folder, workers, cluster=cluster.file)
                found["Dask"].append(timed(folder, tasks, cluster=cluster.file))
    for name, ((one, _), (two, _)) in found.items():
        print(f"{name:<10}  one worker {one:5.1f} s  two {two:5.1f} s  {one / two:.2f} times")
    if len({tuple(scores) for runs in found.values() for _, scores in runs}) > 1:
        raise SystemExit("the scores differ")
    print("all four gave the same scores")


if __name__ == "__main__":
    main()
