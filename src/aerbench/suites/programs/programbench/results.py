"""Results that `programbench info` reads. It refuses any key that it doesn't know, so these state no format."""

import json

from aerbench.core.files import Files
from aerbench.core.scores import Scores
from aerbench.suites.programs.programbench import OWN_BRANCH


def result_files(name: str, scores: Scores) -> Files:
    """A test's name may begin with its branch and a slash."""
    tests = [(*test.rpartition("/")[::2], passed) for test, passed in scores.tests.items()]
    results: list[dict[str, object]] = [
        {
            "name": test,
            "branch": branch or OWN_BRANCH,
            "status": "passed" if passed else "failure",
            "extra": {},
        }
        for branch, test, passed in tests
    ]
    branches = sorted({branch or OWN_BRANCH for branch, _, _ in tests})
    record = {"test_results": results, "test_branches": branches, "warnings": scores.problems}
    return {f"{name}/{name}.eval.json": json.dumps(record, indent=1).encode()}
