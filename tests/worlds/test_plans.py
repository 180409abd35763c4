"""A `plan.json` as people and models write it."""

import json

import pytest
from played_worlds import world_task

from aerbench.core.files import Tree
from aerbench.core.scores import Record
from aerbench.suites import SUITES
from aerbench.suites.worlds.plans import PLAN


@pytest.fixture
def task():
    return world_task("closed", level=0, domain="stock")


def graded(task, data):
    scores = SUITES["worlds"].grade(task, Record(Tree({PLAN: data})))
    return scores.score, list(scores.problems)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_that_windows_saved_scores_the_same(task, encoding):
    text = json.dumps(json.loads(task.solution[PLAN]), indent=2).replace("\n", "\r\n")
    assert graded(task, text.encode(encoding)) == (1, [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b'```json\n{"episodes": []}\n```', "line 1, column 1"),
        (b'{"episodes":\n[[],]}', "line 2, column"),
        (b'{"episodes": "\xe9"}', "is not UTF-8"),
        (b'{"episodes": [{"tool": "read_inbox"}]}', "a list of calls for each"),
        (
            b'{"episodes": [[{"tool": "read_inbox"}, {"name": "read_inbox"}]]}',
            "episode 1, call 2: it needs `tool`",
        ),
    ],
)
def test_a_plan_that_cant_be_read_says_why_and_where(task, data, cause):
    score, (problem,) = graded(task, data)
    assert score == 0
    assert cause in problem


def test_calls_that_fit_no_tool_are_named_and_the_rest_are_made(task):
    (calls,) = json.loads(task.solution[PLAN])["episodes"]
    slips = [{"tool": "Read_Inbox"}, {"tool": "finish_work", "arguments": {"outcome": "Done"}}]
    assert graded(task, json.dumps({"episodes": [slips + calls]}).encode()) == (
        1,
        [
            "plan.json, episode 1, call 1: there is no tool 'Read_Inbox'",
            "plan.json, episode 1, call 2: `outcome` must be done or given_up",
        ],
    )
