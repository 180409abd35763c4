"""A forged task in ProgramBench's layout. It has no groups, so there each test weighs the same."""

import json

import yaml

from aerbench.core import stored
from aerbench.core.files import Files, into
from aerbench.core.task import Task
from aerbench.core.templates import render_from
from aerbench.suites.programs import limits
from aerbench.suites.programs.archives import packed
from aerbench.suites.programs.cases import HiddenTests, case_name
from aerbench.suites.programs.edits import language_of
from aerbench.suites.programs.halves import INSTALLED, REACH, Reach, Stage, part_of, tests_of
from aerbench.suites.programs.programbench import OWN_BRANCH

_MODULE = "eval/tests/test_cases.py"


def exported(task: Task) -> Files:
    stage = Stage.of(task)
    counted = {case_name(index): case for index, case in enumerate(tests_of(task).cases) if case.group}
    branch = {
        "eval/run.sh": render_from(__package__, "run.sh").encode(),
        _MODULE: render_from(
            __package__, "test_cases.py.j2", names=list(counted), seconds=limits.RUN_SECONDS
        ).encode(),
        "eval/cases.json": stored.dump(HiddenTests(tuple(counted.values()))),
        **into(INSTALLED, stage.installed),
    }
    module = _MODULE.removesuffix(".py").replace("/", ".")
    tests = {
        "ignored": False,
        "ignore_reason": "",
        "tests": [f"{module}.{name}" for name in counted],
        "ignored_tests": [],
    }
    languages = {language_of(path) for path in part_of(task, Reach, REACH).lines}
    language = "rs" if "rust" in languages else "c" if "c" in languages else "cpp"
    about = {
        "repository": f"aerbench/{stage.program.name}",
        "commit": task.card.id.rpartition("-")[2],
        "language": language,
    }
    return {
        "task.yaml": yaml.safe_dump(about, sort_keys=False).encode(),
        "tests.json": json.dumps({"branches": {OWN_BRANCH: tests}}, indent=2).encode(),
        f"tests/{OWN_BRANCH}.tar.gz": packed(branch),
    }
