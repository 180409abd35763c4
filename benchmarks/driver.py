"""What a long run costs its driver: memory as it goes and as it closes, CPU time, disk and inodes.

The episodes are real and short: g0 on the scripted model, in worlds of level 0. A second process then resumes the
finished run, which reads every episode and runs none.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from loopback_cluster import loopback_cluster

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.core.model import ModelSpec


def megabytes(process: int | str = "self") -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def peak_megabytes() -> float:
    (line,) = (
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")
    )
    return int(line.split()[1]) * 1024 / 1e6


def drive(options: argparse.Namespace, run: Path, address: str | None, others: dict[str, int]) -> None:
    marks = {}

    def watch(items, total, label, *, done=0, note=str):
        if label != "Running episodes":
            yield from items
            return
        start, number = time.process_time(), 0
        for number, item in enumerate(items, 1):
            yield item
            if number % max(1, total // 10) == 0 or number == total // 100:
                beside = "".join(f", {name} {megabytes(process):.1f} MB" for name, process in others.items())
                print(f"{number:>9,} episodes: driver {megabytes():.1f} MB{beside}", flush=True)
        marks["closing"] = time.process_time()
        if number:
            print(
                f"running: {1000 * (marks['closing'] - start) / number:.2f} ms of the driver's CPU an episode"
            )
        else:
            print(
                f"resume: {1000 * (marks['closing'] - start) / total:.2f} ms an episode, once they are counted"
            )
        print(f"peak before closing: {peak_megabytes():.1f} MB", flush=True)

    plan = plan_run(
        "worlds",
        arms_of(["g0"], models=[ModelSpec("scripted/careful")]),
        level=0,
        options={"family": "closed"},
        count=options.episodes // options.trials,
        trials=options.trials,
        cluster=address,
    )
    done = carry_out(plan, run, watch)
    if not done.complete:
        raise SystemExit("some episodes have no score")
    each = 1000 * (time.process_time() - marks["closing"]) / len(done.episodes)
    print(f"closing: {each:.2f} ms an episode, peak {peak_megabytes():.1f} MB", flush=True)


def show_disk(label: str, folder: Path, count: int) -> None:
    blocks = size = inodes = 0
    for place, folders, files in os.walk(folder):
        for name in (*folders, *files):
            found = Path(place, name).lstat()
            blocks, size, inodes = (
                blocks + found.st_blocks,
                size + found.st_size * (name in files),
                inodes + 1,
            )
    print(
        f"{label}: {512 * blocks / count / 1e3:.1f} kB on disk, {size / count / 1e3:.1f} kB of data, ", end=""
    )
    print(f"{inodes / count:.1f} inodes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument(
        "--workers", type=int, default=0, help="of a Dask cluster; without them, the local pool"
    )
    parser.add_argument("--resume", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.resume:
        drive(options, options.resume, None, {})
        return
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        run, address, others = Path(scratch, "run"), None, {}
        if options.workers:
            cluster = stack.enter_context(loopback_cluster(Path(scratch)))
            for _ in range(options.workers):
                cluster.add_worker()
            address, others = cluster.file, {"scheduler": cluster.scheduler, "a worker": cluster.workers[0]}
        drive(options, run, address, others)
        subprocess.run([sys.executable, *sys.argv, "--resume", run], check=True)
        show_disk("an episode", run / "episodes", options.episodes)
        show_disk("a task", run / "private/tasks", options.episodes // options.trials)
        for name in ("results.csv", "report.html"):
            print(f"{name}: {(run / name).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
