"""Runs two agents on the same fresh tasks, checks the run, and exports it."""

import sys
from pathlib import Path

import aerbench

out = Path(sys.argv[1])
run = aerbench.run(
    "worlds",
    family="closed",
    level=0,
    count=3,
    agent=["g3", "nothing"],
    model="scripted/careful",
    out=out / "run",
)
for arm in run.arms:
    print(arm.arm, arm.score, arm.interval)
print(run.verdicts[0].sentence)

assert aerbench.replay(run.folder).ok
print(aerbench.export(run.folder, out=out / "tables").rows)
