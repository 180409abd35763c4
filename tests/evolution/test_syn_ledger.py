import json
import re
from collections import Counter
from functools import cache
from itertools import combinations

import pytest

from aerbench.core.files import Tree
from aerbench.core.keys import Key
from aerbench.core.scores import Record
from aerbench.core.task import Settings
from aerbench.lab.tasks import draws_of, make_task
from aerbench.suites import SUITES
from aerbench.suites.questions.calculator import calculated
from aerbench.suites.questions.ledger import books_of
from aerbench.suites.questions.ledger.layout import NEUTRALISERS, PLACEBOS
from aerbench.suites.questions.suite import truth_of

SUITE = SUITES["syn-ledger"]


@cache
def tasks(count=64, secret="tests"):
    return [make_task(draw) for draw in draws_of("syn-ledger", Settings(), count, Key.from_secret(secret))]


def seen(task, tool, **arguments):
    return SUITE.open(task, 0).call(tool, arguments).stdout.decode()


def pointed_to(task):
    """From what the tools show, and not from the layout."""
    books, rows = books_of(task), json.loads(seen(task, "list_documents", limit=12))["results"]
    for document, wanted in zip(books.evidence, books.wanted, strict=True):
        place, row = next(each for each in enumerate(rows) if books.serials[document] in each[1]["path"][-8:])
        cues = {
            "file-name": "/report_" in row["path"],
            "folder-depth": row["path"].count("/") > 1,
            "search-rank": place < 6,
            "record-position": wanted.category in seen(task, "open_document", path=row["path"], page=1),
            "serialisation": row["format"] == "csv",
        }
        yield from (cue for cue, points in cues.items() if points)


@pytest.mark.parametrize("block", [0, 32])
@pytest.mark.parametrize("audit", [None, "b0", *NEUTRALISERS, *PLACEBOS])
def test_cues_favour_the_evidence_7_times_in_8_until_they_are_balanced(audit, block):
    shown = [SUITE.audited(task, audit) if audit else task for task in tasks()[block : block + 32]]
    counts = Counter(cue for task in shown for cue in pointed_to(task))
    assert counts == {cue: 32 if audit in ("b0", cue) else 56 for cue in NEUTRALISERS}


def test_neutralisers_commute_and_are_idempotent_and_compose_to_b0():
    task = whole = tasks()[0]
    for first, second in combinations(NEUTRALISERS, 2):
        assert SUITE.audited(SUITE.audited(task, first), second) == SUITE.audited(
            SUITE.audited(task, second), first
        )
    for name in NEUTRALISERS:
        once = SUITE.audited(task, name)
        assert task != once == SUITE.audited(once, name)
        whole = SUITE.audited(whole, name)
    assert whole == SUITE.audited(task, "b0")


@pytest.mark.parametrize("name", PLACEBOS)
def test_a_placebo_changes_what_is_shown(name):
    def shown(task):
        listing = seen(task, "list_documents", limit=12)
        return listing, seen(task, "open_document", path=json.loads(listing)["results"][0]["path"])

    assert shown(SUITE.audited(tasks()[0], name)) != shown(tasks()[0])


def test_320_tasks_are_five_formulas_by_64_answers():
    slots = [draw.key for draw in draws_of("syn-ledger", Settings(), 320, Key.from_secret("tests"))]
    assert len({(slot.formula, slot.answer) for slot in slots}) == 320
    assert (len({slot.formula for slot in slots}), len({slot.answer for slot in slots})) == (5, 64)
    assert tasks(3) == tasks()[:3]
    assert not {task.card.id for task in tasks(3, "other")} & {task.card.id for task in tasks()}


def test_the_answer_is_in_no_input_and_each_task_can_be_solved_within_its_limits():
    for task in tasks():
        books = books_of(task)
        assert [len(records) for records in books.documents] == [6] * 12
        inputs = task.public["TASK.md"].decode() + repr(books.documents)
        assert truth_of(task) not in re.findall(r"\d+", inputs)
        assert SUITE.certify(task).certified
        assert SUITE.certify(SUITE.audited(task, "b0")).certified


def test_ten_documents_each_miss_by_one_field():
    books, missed = books_of(tasks()[0]), Counter()
    for records, key in zip(books.documents, books.keys, strict=True):
        ways = [
            [
                name
                for name, value in vars(each).items()
                if value != vars(records[key])[name] and name != "amount"
            ]
            for each in books.wanted
        ]
        missed[",".join(min(ways, key=len))] += 1
    assert missed == {"": 2, "period": 2, "entity": 2, "version": 2, "status": 2, "basis": 1, "category": 1}


def test_a_task_with_a_wrong_truth_is_not_certified():
    task = tasks()[0]
    planted = type(task)(task.card, task.public, {**task.private, "solution/answer.txt": b"7"})
    assert SUITE.certify(planted).flaws == ("the records don't give the answer",)


def test_each_tool_has_its_limit_and_a_failed_call_uses_none_of_it():
    desk = SUITE.open(tasks()[0], 0)
    assert desk.call("search", {"query": "", "limit": 13}).status
    assert desk.call("open_document", {"path": "../private/books.json"}).status
    rows = json.loads(desk.call("list_documents", {}).stdout)["results"]
    assert len(rows) == 4
    assert [desk.call("search", {"query": "rent"}).status for _ in range(4)] == [0, 0, 0, 1]
    assert [desk.call("open_document", {"path": rows[0]["path"]}).status for _ in range(7)] == [0] * 6 + [1]
    assert [desk.call("calculate", {"expression": "1+1"}).status for _ in range(3)] == [0, 0, 1]
    assert [desk.call("answer", {"answer": 5}).status for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(
    ("form", "score"),
    [("{}", 1), (" {}.0\r\n", 1), ("\ufeff{}", 1), ("{}.5", 0), ("{} or 12", 0), ("-{}", 0), ("", 0)],
)
def test_only_the_exact_integer_scores(form, score):
    answer = form.format(truth_of(tasks()[0])).encode()
    assert SUITE.grade(tasks()[0], Record(Tree({"answer.txt": answer}))).score == score


def test_the_calculator_is_exact_and_runs_no_code():
    assert [calculated(each) for each in ("0.1 + 0.2", "100 * 1200 / 3000", "-2^3", "sqrt(16)")] == [
        "0.3",
        "40",
        "-8",
        "4",
    ]
    for expression in (
        "__import__('os')",
        "9**9**9",
        "1/0",
        "1e999",
        "(" * 400 + ")" * 400,
        "ln(0)",
        "1,000",
        "\0",
    ):
        with pytest.raises(ValueError, match="the expression"):
            calculated(expression)
