"""Two Dask workers against one, on the same study, with the local pool beside them.

Each time is of a whole `carry_out` on tasks that are yet to be made: connecting, checking the workers, generating,
running, and writing the report. A short run first does each process's imports.
"""

import os
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from loopback_cluster import loopback_cluster

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.core.model import ModelSpec

_RUNS = count()
_WORKLOADS = {"long": 30, "closed": 1000}
"""Tasks, by family. An episode of the first takes about two seconds, and of the second a hundredth or two."""


def timed(folder: Path, family: str, tasks: int, **where: object) -> tuple[float, list[float]]:
    arms = arms_of(["g7"], models=[ModelSpec("scripted/careful")])
    plan = plan_run(
        "worlds", arms, level=2, options={"family": family}, count=tasks, secret="cluster", **where
    )
    start = time.monotonic()
    done = carry_out(plan, folder / f"run-{next(_RUNS)}")
    seconds = time.monotonic() - start
    if not done.complete:
        raise SystemExit([episode.error for episode in done.episodes if not episode.scores])
    return seconds, [episode.scores.score for episode in done.episodes]


def cpu_seconds(process: int) -> float:
    """A larger sum for the same work is a machine that slowed down, and unequal parts are work badly shared."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def measure(folder: Path, family: str, tasks: int) -> None:
    print(f"{tasks} {family} worlds of level 2, g7 on the scripted model. Load: {os.getloadavg()[0]:.1f}")
    timed(folder, family, 1, jobs=1)
    found = {"local pool": [timed(folder, family, tasks, jobs=jobs) for jobs in (1, 2)], "Dask": []}
    with loopback_cluster(folder) as cluster:
        for workers in (1, 2):
            cluster.add_worker()
            timed(folder, family, workers, cluster=cluster.file)
            before = list(map(cpu_seconds, cluster.workers))
            found["Dask"].append(timed(folder, family, tasks, cluster=cluster.file))
            used = (cpu_seconds(each) - was for each, was in zip(cluster.workers, before, strict=True))
            print("  CPU seconds of each Dask worker:", ", ".join(f"{each:.1f}" for each in used))
    for name, ((one, _), (two, _)) in found.items():
        print(f"  {name:<10}  one worker {one:5.1f} s  two {two:5.1f} s  {one / two:.2f} times")
    if len({tuple(scores) for runs in found.values() for _, scores in runs}) > 1:
        raise SystemExit("the scores differ")
    print("  all four gave the same scores")


if __name__ == "__main__":
    for family in sys.argv[1:] or _WORKLOADS:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), family, _WORKLOADS[family])
