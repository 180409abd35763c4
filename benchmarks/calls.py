"""Prints how many metered tool calls a world takes in a second on one core, early and late in an episode."""

import json
import os
import sqlite3
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from aerbench.core.budget import BudgetChange
from aerbench.core.keys import Key, fresh_secret
from aerbench.lab.job import Job
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm
from aerbench.lab.tasks import settled
from aerbench.suites import SUITES

STEPS = 5_000
BLOCK = 500


def timed(work, calls):
    started = time.perf_counter()
    for call in calls:
        work(*call)
    return (time.perf_counter() - started) / len(calls)


def bare_call(folder):
    """The least that a call could cost: one row changed and read back, and one line of JSON written through."""
    database, log = sqlite3.connect(":memory:"), (folder / "log").open("w")
    database.execute("create table jobs as select 'a' as name, 0 as turn")

    def call(tool, arguments):
        database.execute("update jobs set turn = turn + 1 where name = ?", ("a",))
        print(
            json.dumps([tool, arguments, database.execute("select * from jobs").fetchall()]),
            file=log,
            flush=True,
        )

    return call


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    settings = settled("worlds", 2, base=False, scale=1, options={"family": "long", "domain": "stock"})
    task = SUITES["worlds"].make(Key.from_secret(fresh_secret()), settings)
    job = Job(task, Arm("benchmark", budget=BudgetChange(actions=2 * STEPS)))
    with tempfile.TemporaryDirectory() as scratch, open_session(job, Path(scratch)) as session:
        rows = json.loads(session.call("list_orders", {}).stdout)["rows"]
        order = {"order": next(row["order"] for row in rows if row["status"] == "open")}
        session.call("claim_order", order)
        turn = [("pack_order", order), ("list_orders", order), ("unpack_order", order), ("list_carriers", {})]
        block = list(islice(cycle(turn), BLOCK))
        timed(session.call, block[:8])
        costs = [timed(session.call, block) for _ in range(STEPS // BLOCK)]
        peer = timed(bare_call(Path(scratch)), block * 4)
        failed = sum(bool(each.observation.status) for each in session.evidence)
    mean = sum(costs) / len(costs)
    print(f"{1 / mean:,.0f} calls a second (goal 5,000), half of them writes; {failed} failed")
    print(f"{mean * 1e6:.0f} us a call: {mean / peer:.1f} x a bare update, select and line of JSON")
    print(f"from step 10: {costs[0] * 1e6:.0f} us; up to step {STEPS:,}: {costs[-1] * 1e6:.0f} us")


if __name__ == "__main__":
    main()
