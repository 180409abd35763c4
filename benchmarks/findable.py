"""With a task's blueprint open: how many near misses of its circuit could a budget of experiments rule out?

    python benchmarks/findable.py TASK [LEDGER]

It tries as many fresh blind plays as the task has actions and, given a ledger, that episode's own experiments.
"""

import sys
from itertools import islice
from pathlib import Path

from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import near_misses
from aerbench.blueprint.runtime import RUN_STEPS
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.task import Task
from aerbench.suites import SUITES
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.grading.conduct import read_conduct


def main(folder, ledger=None):
    task = Task.load(Path(folder))
    suite = SUITES[task.card.suite]
    examiner = Examiner(suite.world(task), task.card.settings)
    truth, first = examiner.program, len(examiner.world.own_rules)
    misses = [each for each in near_misses(truth, Interplay(truth)) if each.rules and each.rules[0] >= first]
    plays = suite.family.experiments(examiner, Key.from_secret(fresh_secret()).stream(), first)
    sources = {"blind plays": list(islice(plays, task.card.budget.actions))}
    if ledger:
        sources["of its own experiments"] = [
            run.invocation for run in read_conduct(Path(ledger)).runs.values()
        ]
    for name, runs in sources.items():
        seen = [(run, truth.run(run.args, run.files)) for run in sorted(runs, key=lambda run: -len(run.args))]
        told = sum(
            any(truth.run_variant(miss, run.args, run.files, RUN_STEPS) != right for run, right in seen)
            for miss in misses
        )
        print(f"{len(runs)} {name} rule out {told} of {len(misses)} near misses")


if __name__ == "__main__":
    main(*sys.argv[1:])
