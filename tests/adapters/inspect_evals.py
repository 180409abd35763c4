"""Evals that test_inspect.py runs in one process, since Inspect is slow to import and keeps global state."""

import json
import sys
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes, match
from inspect_ai.solver import generate, solver
from inspect_ai.tool import bash, python
from inspect_ai.util import sandbox

from aerbench.suites import SUITES

home, found = Path(sys.argv[1]), {}
WORLD = {"family": "closed", "level": 0, "count": 1}


@solver
def uses_the_sandbox():
    async def solve(state, _):
        box = sandbox()
        await box.write_file("/tmp/deep/raw", b"\xff\x00")
        found["read"] = (await box.read_file("/tmp/deep/raw", text=False)).hex()
        ran = await box.exec(
            ["sh", "-c", "echo $A $PWD; cat; exit 3"], input="in", cwd="/tmp/deep", env={"A": "a b"}
        )
        found["ran"] = [ran.returncode, ran.stdout]
        for attempt in (
            box.read_file("missing"),
            box.write_file("tool", "x"),
            box.exec(["sleep", "99"], timeout=1),
        ):
            try:
                await attempt
            except OSError as error:
                found.setdefault("errors", []).append(type(error).__name__)
        return state

    return solve


def run(name, task, models=("one",), **options):
    folder = str(home / name)
    logs = eval(
        task, model=[f"openai-api/own/{each}" for each in models], log_dir=folder, display="none", **options
    )
    found[name] = [[sample.error and sample.error.message for sample in log.samples] for log in logs]


run("sandbox", "aerbench/worlds", task_args=WORLD, solver=uses_the_sandbox())
run(
    "react",
    "aerbench/worlds",
    task_args={**WORLD, "out": home / "reacted"},
    solver=react(tools=[bash(), python()]),
    message_limit=6,
)
series = {"family": "memory", "level": 0, "series": 2, "count": 1}
run("series", "aerbench/worlds", task_args={**series, "out": home / "serial"})
run("series by another", "aerbench/worlds", task_args=series, solver=generate())
run("models", "aerbench/syn-ledger", ("one", "two"), task_args={"count": 2, "out": home / "paired"}, epochs=2)


run("outage", "aerbench/worlds", ("down",), task_args={**WORLD, "max_seconds": 2, "out": home / "waited"})

grade = SUITES["syn-ledger"].grade


def fails_on_one_task(task, *more, **named):
    return 1 / 0 if found.setdefault("failed", task.card.id) == task.card.id else grade(task, *more, **named)


SUITES["syn-ledger"].grade = fails_on_one_task
run("fault", "aerbench/syn-ledger", task_args={"count": 2}, fail_on_error=False)

samples = [Sample("say", target=target) for target in ("done", "other")]
run("foreign", Task(samples, scorer=[match(), includes()]), log_format="json")
(home / "found.json").write_text(json.dumps(found))
