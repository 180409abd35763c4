"""Prints how many metered tool calls a world takes in a second on one core, early and late in an episode."""

import json
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import chain, count, cycle, islice
from pathlib import Path
from statistics import fmean

from aerbench.core.budget import BudgetChange
from aerbench.core.keys import Key, fresh_secret
from aerbench.lab.job import Job
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm
from aerbench.lab.tasks import settled
from aerbench.suites import SUITES
from aerbench.suites.worlds.scenario import PAGE_ROWS

STEPS = 5_000
BLOCK = 500
CLAIM, WRITES = "claim_order", ("pack_order", "unpack_order")


def timed(work, calls):
    """The seconds that each call took."""
    costs = []
    for _, tool, arguments in calls:
        started = time.perf_counter()
        work(tool, arguments)
        costs.append(time.perf_counter() - started)
    return costs


def workable_orders(task):
    """Those on full pages that no fault or other actor gets in the way of, as a rehearsal shows."""
    with closing(SUITES["worlds"].open(task, 0)) as world:
        for page in count(1):
            rows = json.loads(world.call("list_orders", {"page": page}).stdout)["rows"]
            if len(rows) < PAGE_ROWS:
                return
            for order in ({"order": row["order"]} for row in rows):
                if not any(world.call(write, order).status for write in (CLAIM, *WRITES, *WRITES)):
                    yield page, order


def mix(orders):
    """Changes each order in turn, then reads it and its page, so that no read is the same as the last."""
    for write in chain([CLAIM], cycle(WRITES)):
        for page, order in orders:
            yield "a write", write, order
            yield "a read of one row", "list_orders", order
            yield f"a page of {PAGE_ROWS} rows", "list_orders", {"page": page}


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
    options = {"family": "long", "domain": "stock", "horizon": 500}
    settings = settled("worlds", 2, base=False, scale=1, options=options)
    task = SUITES["worlds"].make(Key.from_secret(fresh_secret()), settings)
    calls = list(islice(mix(list(workable_orders(task))), STEPS))
    job = Job(task, Arm("benchmark", budget=BudgetChange(actions=2 * STEPS)))
    with tempfile.TemporaryDirectory() as scratch, open_session(job, Path(scratch)) as session:
        started = time.process_time()
        costs = timed(session.call, calls)
        processor = (time.process_time() - started) / STEPS
        peer = fmean(timed(bare_call(Path(scratch)), calls))
        failed = sum(bool(each.observation.status) for each in session.evidence)
    mean = fmean(costs)
    print(f"{1 / mean:,.0f} calls a second (goal 5,000), {1 / processor:,.0f} by CPU time; {failed} failed")
    print(f"{mean * 1e6:.0f} us a call: {mean / peer:.1f} x a bare update, select and line of JSON")
    for kind in dict.fromkeys(kind for kind, *_ in calls):
        cost = fmean(cost for call, cost in zip(calls, costs, strict=True) if call[0] == kind)
        print(f"  {kind}: {cost * 1e6:.0f} us, or {1 / cost:,.0f} a second")
    early, late = fmean(costs[9:][:BLOCK]), fmean(costs[-BLOCK:])
    print(f"{BLOCK} calls from step 10: {early * 1e6:.0f} us; up to step {STEPS:,}: {late * 1e6:.0f} us")


if __name__ == "__main__":
    main()
