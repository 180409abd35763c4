"""What each further episode adds to the peak memory of a run's close: its table, its figures and its report.

The episodes are copies of 20 real ones, with new ids and times. Each has a task of its own, which is the dearest case.
"""

import hashlib
import multiprocessing
import random
import tempfile
from dataclasses import replace
from pathlib import Path

from driver import peak_megabytes

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.core.model import ModelSpec
from aerbench.lab.job import Episode
from aerbench.lab.records import in_order, read_run
from aerbench.lab.results_table import write_results
from aerbench.report.html.findings import find
from aerbench.report.html.page import render

SIZES = (20_000, 60_000)


def copy(episode: Episode, place: int) -> Episode:
    digest = hashlib.sha256(str(place).encode()).hexdigest()
    return replace(
        episode,
        id=digest[::4],
        task=episode.task[:-12] + digest[1::5][:12],
        place=place,
        spent=replace(episode.spent, seconds=round(random.random(), 3)),
        ledger_hash=digest,
    )


def close(run: Path, size: int) -> float:
    real = read_run(run)
    record = in_order(run, real.card, (copy(real.episodes[n % len(real.episodes)], n) for n in range(size)))
    write_results(run, record.episodes)
    render(find([record]))
    return peak_megabytes()


def main() -> None:
    arms = arms_of(["g0"], models=[ModelSpec("scripted/careful")])
    with tempfile.TemporaryDirectory() as run:
        carry_out(plan_run("worlds", arms, level=0, options={"family": "closed"}, count=20), run)
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            peaks = [pool.apply(close, (Path(run), size)) for size in SIZES]
    for size, peak in zip(SIZES, peaks, strict=True):
        print(f"{size:,} episodes: peak {peak:.1f} MB")
    print(f"{1e6 * (peaks[1] - peaks[0]) / (SIZES[1] - SIZES[0]):.0f} bytes for each further episode")


if __name__ == "__main__":
    main()
