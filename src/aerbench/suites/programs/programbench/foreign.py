"""Grades a task that is in ProgramBench's layout, without Docker.

Such tests are scripts that start the submission themselves. It shares their sandbox, and could read or forge them.
"""

import importlib.util
import posixpath
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from pydantic import BaseModel, ValidationError

from aerbench.core.errors import InputError
from aerbench.core.files import Files, Tree, into, read_tree
from aerbench.core.sandbox import WORKSPACE, View
from aerbench.core.scores import SEVEN_SCORES, Scores, rounded, shortened
from aerbench.core.task import is_task
from aerbench.sandbox import open_sandbox
from aerbench.suites.programs.archives import unpacked
from aerbench.suites.programs.halves import ROOM, Program, Stage
from aerbench.suites.programs.host import with_compilers
from aerbench.suites.programs.running import EXECUTABLE
from aerbench.suites.programs.submission import BUILD_LIMITS, Submission

_BRANCH_SECONDS = 3600
_STAND_INS = {
    "pip": b"#!/bin/sh\n",
    "pip3": b"#!/bin/sh\n",
    "pytest": b'#!/bin/sh\nexec python3 -m pytest "$@"\n',
}
"""Scripts install pytest as they start, and there is no network."""


class _Ignored(BaseModel):
    name: str


class _Branch(BaseModel):
    ignored: bool = False
    tests: list[str] = []
    ignored_tests: list[_Ignored] | None = None


class _Tests(BaseModel):
    branches: dict[str, _Branch]


def is_foreign(folder: Path) -> bool:
    return not is_task(folder) and (folder / "task.yaml").is_file()


def grade_foreign(folder: Path, handed_in: Tree) -> Scores:
    """Ignored tests and branches are dropped, and a test that leaves no result has failed."""
    wanted = dict(_counted(folder))
    branches = {branch: _files_of(folder, branch) for branch in wanted}
    view = _view(folder)
    submission = Submission(handed_in, Stage(Program(folder.name), {}), (folder,))
    tests, problems = dict[str, bool](), submission.problems
    for branch, names in wanted.items():
        results = _results(submission.built, branches[branch], view) if submission.built else {}
        if submission.built and (missing := sum(_unrooted(name) not in results for name in names)):
            problems.append(f"branch {branch}: {missing:,} of its {len(names):,} tests left no result")
        tests |= {f"{branch}/{name}": results.get(_unrooted(name), False) for name in names}
    score = round(fmean(tests.values()), 6)
    scores = rounded(dict.fromkeys(SEVEN_SCORES) | {"fidelity": score})
    return Scores(score, scores, {"test_share": score}, all(tests.values()), shortened(problems), tests=tests)


def _counted(folder: Path) -> Iterator[tuple[str, list[str]]]:
    try:
        branches = _Tests.model_validate_json((folder / "tests.json").read_text("utf-8-sig")).branches
    except (ValidationError, UnicodeDecodeError) as error:
        raise InputError(
            f"{folder / 'tests.json'} can't be read: {' '.join(str(error).split())[:200]}."
        ) from None
    ignored = {name: {each.name for each in branch.ignored_tests or ()} for name, branch in branches.items()}
    counted = {
        name: [test for test in each.tests if test not in ignored[name]]
        for name, each in branches.items()
        if not each.ignored
    }
    if not any(counted.values()):
        raise InputError(f"{folder / 'tests.json'} has no test that isn't ignored.")
    return ((name, tests) for name, tests in counted.items() if tests)


def _files_of(folder: Path, branch: str) -> Files:
    archive, plain = (folder / "tests" / name for name in (f"{branch}.tar.gz", branch))
    if posixpath.basename(branch) != branch or not (archive.is_file() or plain.is_dir()):
        raise InputError(
            f"{archive} is missing. ProgramBench keeps its tests apart: fetch them with `programbench blob`."
        )
    tree = unpacked(archive.read_bytes(), str(archive), ROOM) if archive.is_file() else read_tree(plain, ROOM)
    if "eval/run.sh" not in tree.files:
        raise InputError(f"{(tree.problems or (f'{archive} has no eval/run.sh',))[0]}.")
    return tree.files


def _view(folder: Path) -> View:
    pytest = importlib.util.find_spec("pytest")
    if not (pytest and pytest.origin):
        raise InputError(
            "ProgramBench's tests need pytest. Install it: pip install 'aerbench[programbench]'."
        )
    packages = Path(pytest.origin).parents[1]
    environment = {"PYTHONPATH": str(packages), "PATH": f"{WORKSPACE}/.stand-ins"}
    return with_compilers(
        View(
            fixed=into(".stand-ins", _STAND_INS),
            mounts=(packages,),
            hidden=(folder,),
            environment=environment,
        )
    )


def _results(built: Files, branch: Files, view: View) -> dict[str, bool]:
    with closing(open_sandbox(view, BUILD_LIMITS)) as sandbox:
        sandbox.write(
            {
                name: data
                for name, data in built.items()
                if name.partition("/")[0] not in ("eval", ".stand-ins")
            }
        )
        sandbox.write({**branch, EXECUTABLE: built[EXECUTABLE]})
        sandbox.exec(
            f"rm -f eval/results.xml; chmod +x {EXECUTABLE}; bash eval/run.sh", seconds=_BRANCH_SECONDS
        )
        sandbox.stop()
        report = sandbox.read("eval", ROOM).files.get("results.xml", b"")
    try:
        cases = ElementTree.fromstring(report).iter("testcase")
    except ElementTree.ParseError:
        return {}
    results: dict[str, bool] = {}
    for case in cases:
        name = _unrooted(".".join(filter(None, (case.get("classname"), case.get("name")))))
        passed = not any(child.tag in ("failure", "error", "skipped") for child in case)
        results[name] = results.get(name, True) and passed
    return results


def _unrooted(name: str) -> str:
    """A script that doesn't pin pytest's root folder gets names with or without this beginning."""
    return name.removeprefix("eval.")
