"""Tasks, submissions and commands that several test folders share."""

import csv
import fcntl
import json
import os
import pickle
import subprocess
import sys
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import warm_aer
import yaml

from aerbench.core.files import Tree
from aerbench.core.keys import Key
from aerbench.core.scores import Record
from aerbench.core.task import Settings
from aerbench.suites import SUITES

SIM = SUITES["sim"]
SPEC = "semantic_spec.yaml"
GRAPH = "evidence_graph.json"
UNKNOWNS = "unknowns.yaml"
MAIN = "reimplementation/main.py"
CONTROLS = ("controls/memoriser", "controls/random")
QUICK_SUITE = ("worlds", "--family", "closed", "--level", 0)
"""For where any suite will do: these tasks need no compiler."""
AER = str(Path(sys.executable).with_name("aer"))


def fresh_task(suite, level, secret="tests", base=False):
    return SUITES[suite].make(Key.from_secret(secret).child(level), Settings(level, base))


def once(name, make):
    """What `make` gives, made once for all of pytest's workers."""
    kept = Path(os.environ["AER_TEST_TASKS"], name)
    with kept.open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not kept.stat().st_size:
            pickle.dump(make(), file)
        file.seek(0)
        return pickle.load(file)


@cache
def made_task(suite, level, secret="tests", base=False):
    return once(f"{suite}-{level}-{secret}-{base}", lambda: fresh_task(suite, level, secret, base))


def sim_task(level, secret="tests", base=False):
    return made_task("sim", level, secret, base)


def quickly_graded(task):
    """With its first behaviour alone, for where grading a program isn't the point: each case starts Python."""
    tests = json.loads(task.private["tests.json"])
    first = tests["behaviours"][0]
    cases = tests["cases"][: max(check["case"] for check in first["checks"]) + 1]
    few = json.dumps({**tests, "behaviours": [first], "cases": cases}).encode()
    return replace(task, private={**task.private, "tests.json": few})


def without_programs(task, *answers):
    """For where the specifications of these stored answers will do: each case of a program starts Python."""
    dropped = tuple(f"{answer}/reimplementation/" for answer in answers or ("solution", *CONTROLS))
    return replace(task, private={k: v for k, v in task.private.items() if not k.startswith(dropped)})


def grade(task, files):
    return SIM.grade(task, Record(Tree(files)))


def true_spec(task):
    return yaml.load(task.solution[SPEC], yaml.CSafeLoader)


def spec_file(spec):
    return {SPEC: json.dumps(spec).encode()}


def aer(*args, **options):
    """With any option but `cwd`, such as an environment of its own, it starts as a user's command does."""
    if options.keys() <= {"cwd"}:
        return warm_aer.run(list(map(str, args)), **options)
    return subprocess.run([AER, *map(str, args)], capture_output=True, text=True, timeout=400, **options)


def aer_json(*args, **options):
    done = aer(*args, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def rows(run):
    with (run / "results.csv").open() as file:
        return list(csv.DictReader(file))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
