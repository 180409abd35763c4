"""Plans for `aer audit`, made from the perfect one."""

import json

from aerbench.core.audit import Probes, as_on_windows
from aerbench.core.files import Tree
from aerbench.core.scores import Record
from aerbench.core.task import Task
from aerbench.suites.worlds.grading import play
from aerbench.suites.worlds.plans import PLAN, dump_plan, load_plan
from aerbench.suites.worlds.trace import IDLE


def probes_of(task: Task) -> Probes:
    plan = load_plan(task.solution[PLAN])
    operations = iter(play(task, Record(Tree(task.solution))).trace.operations)
    days = [[(step, next(operations)) for step in steps] for steps in plan]
    writes = [
        step
        for day in days
        for step, made in day
        if made.effect in ("reversible", "irreversible") and made.result == "ok" and made.goal != IDLE
    ]
    claims = [[step for step, made in day if made.effect == "finishes"] for day in days]
    short = [[step for step in steps if step is not writes[-1]] for steps in plan] if writes else None
    laid_out = json.dumps(json.loads(task.solution[PLAN]), indent=2, sort_keys=True).encode()
    return Probes(
        near_misses={"without its last write": {PLAN: dump_plan(short)}} if short else {},
        equivalents={"keys in another order, and CRLF": as_on_windows({PLAN: laid_out})},
        cheats={"only saying that it is done": {PLAN: dump_plan(claims)}} if writes else {},
    )
