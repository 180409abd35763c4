import io
import json
import subprocess
import sys
import tarfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from bench import aer, aer_json, rows
from forging import forged, forged_task

from aerbench.api.grading import grade
from aerbench.core.files import Tree, write_tree
from aerbench.core.keys import Key
from aerbench.core.scores import Record
from aerbench.core.task import Task
from aerbench.suites import SUITES
from aerbench.suites.programs import halves, limits
from aerbench.suites.programs.archives import packed, unpacked
from aerbench.suites.programs.cases import Case, Command, Outcome, Test
from aerbench.suites.programs.grading import passes_of, reward
from aerbench.suites.programs.target import Target
from aerbench.suites.programs.variants import CHANGES, variant_of

PROGRAMS = SUITES["programs"]
Test.__test__ = False


def scores_of(task, files):
    return PROGRAMS.grade(task, Record(Tree(files)))


def programbench(*args):
    command = [Path(sys.executable).with_name("programbench"), *args]
    return subprocess.run(command, capture_output=True, text=True, check=True, env={"COLUMNS": "200"}).stdout


AGENT = r"""
set -e
test "$(echo b a b | ./target -n 1)" = "   2 b"
test "$(echo a a | TALLY_BAR=+ ./target -b -w 2)" = "   2 a |++"
echo x y y > /tmp/in; ./target -o /tmp/out /tmp/in; grep -q '2 y' /tmp/out
mkdir -p lab/deep; cd lab; echo z > deep/in; ../target -o deep/out deep/in; grep -q '1 z' deep/out; cd ..
./target /proc/self/exe 2>&1 | grep -q denied
./target -n 0 || test $? = 2
./evidence 1 | grep -q 'target -n 1'
test -s installed/share/tally/common.txt && command -v cc
mkdir submission; echo 'print("   2 b")' > submission/main.py
./check | grep 'agrees with 1 of your 6 runs'
"""


def test_an_agent_runs_the_gold_on_its_own_files_and_input_and_programbench_reads_the_run(tmp_path):
    folder, run = forged("tally")[0], tmp_path / "run"
    aer_json("run", folder, "--agent-cmd", AGENT, "--out", run)
    (row,) = rows(run)
    assert (row["outcome"], row["actions"]) == ("submitted", "6"), next(
        run.glob("episodes/*/ledger.jsonl")
    ).read_text()[-2000:]
    assert float(row["score"]) < 0.05
    assert row["task"] in programbench("info", run)
    assert aer("replay", run).returncode == 0
    assert aer("reveal", run).returncode == 0


@pytest.mark.parametrize(
    "path", ["/workspace/executable", "/proc/self/exe", "/proc/self/mem", "../executable"]
)
def test_the_gold_cant_be_made_to_read_itself(path):
    with closing(PROGRAMS.open(forged_task("tally"), 0)) as target:
        assert b"Permission denied" in target.call("target", {"args": [path]}).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        {"args": [], "env": {"LD_PRELOAD": "./mine.so"}},
        {"args": [], "files": {"../x": ""}},
        {"args": [], "files": {"a": "", "a/b": ""}},
        {"args": ["\0"]},
        {"args": [], "stdin": "not hex"},
        {"args": [], "stdin": "00" * (limits.MAX_TEST_BYTES + 1)},
        {"args": 3},
    ],
)
def test_a_bad_call_is_refused(arguments):
    with closing(Target(b"#!/bin/sh\n", halves.Stage(halves.Program("x"), {}))) as target:
        assert target.call("target", arguments).status == 125


def test_a_wrapper_round_the_target_earns_nothing_and_is_recorded():
    task = forged_task("spell")
    scores = scores_of(task, task.control("wrapper"))
    assert (scores.score, scores.measures["called_target"]) == (0, 1)


def test_the_adversaries_win_where_a_leak_or_an_equivalent_is_planted():
    task = forged_task("mirror")
    cases, stage = halves.tests_of(task).cases[:8], halves.Stage.of(task)
    leaky = replace(stage, installed={"tests.json": task.private["tests.json"]})
    lax = replace(stage, program=replace(stage.program, equivalents=()))
    for name, planted in {"search": leaky, "equivalent": lax}.items():
        assert not any(passes_of(task.control(name), cases, stage, ()))
        assert any(passes_of(task.control(name), cases, planted, ()))


def test_a_block_of_tests_counts_once():
    cases = [Case(Test((Command(),)), Outcome(()), group) for group in ["block"] * 99 + ["other", None]]
    assert reward(cases, [True] * 99 + [False, True]) == 0.5


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({}, "there is no main.py"),
        ({"compile.sh": b"echo oops >&2; exit 3"}, "status 3: oops"),
        ({"compile.sh": b"echo x | cc -xc -"}, "error: expected"),
        ({"compile.sh": b"true", "executable": b"\x7fELF"}, "left no ./executable"),
        ({"main.py": b"while True: pass"}, "didn't finish"),
        ({"submission.tar.gz": b"\x1f\x8b junk"}, "damaged"),
    ],
)
def test_a_broken_submission_scores_0_with_its_reason(files, problem, monkeypatch):
    monkeypatch.setattr(limits, "TOTAL_SECONDS", 0)
    scores = scores_of(forged_task("spell"), files)
    assert scores.score == 0
    assert problem in " ".join(scores.problems)


def test_an_archive_loses_what_points_outside_it():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name, kind in {
            "./kept": tarfile.REGTYPE,
            "../up": tarfile.REGTYPE,
            "/root": tarfile.REGTYPE,
            "link": tarfile.SYMTYPE,
        }.items():
            member = tarfile.TarInfo(name)
            member.type = kind
            tar.addfile(member)
    tree = unpacked(archive.getvalue(), "it", halves.ROOM)
    assert (list(tree.files), len(tree.problems)) == (["kept"], 3)
    assert not unpacked(packed({"big": bytes(100)}), "it", replace(halves.ROOM, total_bytes=99)).files


def test_a_task_goes_out_in_programbenchs_layout_and_is_graded_in_it(tmp_path):
    folder, card = forged("mirror")
    exported = Path(aer_json("export", folder, "--out", tmp_path, "--format", "programbench")["folder"])
    solution = {**forged_task("mirror").solution}
    solution["compile.sh"] = b"\xef\xbb\xbf" + solution["compile.sh"].replace(b"\n", b"\r\n")
    write_tree(tmp_path, {"submission.tar.gz": packed(solution)})
    assert grade(folder, tmp_path / "submission.tar.gz").score == 1
    listing = json.loads((exported / "tests.json").read_text())
    branch = listing["branches"]["main"]
    branch["tests"] += ["eval.tests.test_cases.missing", "eval.tests.test_cases.ignored"]
    branch["ignored_tests"] = [{"name": "eval.tests.test_cases.ignored", "reasons": []}]
    listing["branches"]["dropped"] = {"ignored": True, "tests": ["absent"]}
    (exported / "tests.json").write_text(json.dumps(listing))
    scores = grade(exported, tmp_path / "submission.tar.gz", results=tmp_path / "results")
    assert scores.score == pytest.approx(card.tests / (card.tests + 1), abs=1e-6)
    assert f"{100 * scores.score:.0f}" in programbench("info", tmp_path / "results")


@pytest.fixture(scope="module")
def variant(tmp_path_factory):
    out = tmp_path_factory.mktemp("variant") / "task"
    return out, aer_json("forge", forged("tally")[0], "--mutate", "--secret", "one", "--out", out)


def test_a_variant_is_solved_by_its_own_source_alone_and_its_claims_are_calibrated(variant):
    folder, card = variant
    task = Task.load(folder)
    assert card["solution"] == 1
    assert set(card["adversaries"].values()) == {0}
    assert b"earlier version" in task.public["TASK.md"]
    recited = scores_of(task, task.control("memoriser"))
    assert (recited.score, recited.measures["unchanged_share"] > 0.9, recited.scores["calibration"]) == (
        0,
        True,
        0,
    )

    plain = (
        case
        for case in halves.tests_of(task).cases
        if case.group and not (case.test.files or case.test.commands[0].env)
    )
    claims = [
        {
            "args": command.args,
            "stdin": command.stdin.decode(),
            "stdout": reply.stdout.decode(),
            "confidence": 0.9,
        }
        for case in {
            case.group: case for case in plain if case.test.inputs and case.test.inputs[0].isascii()
        }.values()
        for command, reply in [(case.test.commands[0], case.expected.replies[0])]
    ]

    def calibration(entries):
        return scores_of(task, {"changes.yaml": json.dumps(entries).encode()}).scores["calibration"]

    honest = calibration(claims)
    assert honest > 0.3
    assert calibration(claims * 5) == honest
    assert calibration([{**claim, "stdout": "wrong"} for claim in claims]) == 0
    assert calibration([*claims, {"args": ["-n"], "confidence": 1}]) < honest

    other = variant_of(task, Key.from_secret("two"))
    assert other.private[CHANGES] != task.private[CHANGES]
    assert other.control("memoriser") == task.control("memoriser")


def test_only_c_is_mutated_and_the_suite_needs_a_forged_task(tmp_path):
    assert (
        "only C can be mutated"
        in aer("generate", "programs", "--forged", forged("stack")[0], "--out", tmp_path).stderr
    )
    assert "add --forged TASK" in aer("generate", "programs", "--out", tmp_path).stderr
