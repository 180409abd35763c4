import json
import re

import pytest
from bench import aer, aer_json
from report.made_runs import make_run, model_arm

from aerbench.api.reporting import make_report
from aerbench.core.errors import InputError
from aerbench.lab.study import Arm

ARM = model_arm("x")


def test_one_run_gets_its_report_in_its_folder_and_its_figures_printed(tmp_path):
    run = make_run(tmp_path / "run", {Arm("static", "static"): [0.25] * 10})
    printed = aer("report", run).stdout
    assert "static scores 0.250" in printed
    assert re.search("^static: .*2 not run$", printed, re.MULTILINE)
    assert re.search("an instrument check: .*static", printed)
    assert str(tmp_path) not in (run / "report.html").read_text()


def test_notes_stand_apart_from_the_next_table_whose_costs_are_named_as_means(tmp_path):
    printed = aer("report", make_run(tmp_path / "run", {ARM: [0.25] * 10})).stdout
    assert re.search("2 not run\n\nagent +95% interval +mean tokens +mean dollars", printed)


def test_arms_of_several_runs_get_distinct_names_and_are_compared(tmp_path):
    runs = make_run(tmp_path / "a/run", {ARM: 0.1}), make_run(tmp_path / "b/run", {ARM: 0.9})
    found = aer_json("report", *runs, cwd=tmp_path)
    assert found["headline"].startswith("x (run #2) is better than x (run) (")
    assert [(one["arm"], one["rank"]) for one in found["leaderboards"][0]] == [
        ("x (run #2)", 1),
        ("x (run)", 2),
    ]
    assert (tmp_path / "report.html").is_file()


def test_runs_with_no_task_in_common_are_not_compared(tmp_path):
    runs = make_run(tmp_path / "a", {ARM: 0.1}), make_run(tmp_path / "b", {ARM: 0.9}, secret="two")
    assert make_report(runs, tmp_path / "new/both.html").verdicts == []


def test_a_run_that_is_named_twice_counts_once(tmp_path):
    run = make_run(tmp_path / "run", {ARM: 0.1})
    assert [arm.arm for arm in make_report([run, run / "../run"]).arms] == ["x"]


@pytest.mark.parametrize(("out", "words"), [("run.json", "not an HTML file"), ("episodes", "is a folder")])
def test_the_report_replaces_no_other_kind_of_file(tmp_path, out, words):
    run = make_run(tmp_path / "run", {ARM: 0.1})
    with pytest.raises(InputError, match=words):
        make_report([run], run / out)


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="is not a run"):
        make_report([tmp_path])


def test_a_score_that_the_first_arm_lacks_keeps_its_column(tmp_path):
    run = make_run(tmp_path / "run", {Arm("a", "static"): 0.5, Arm("b", "nothing"): 0.5}, count=1)
    path = run / "episodes/e0-0/episode.json"
    episode = json.loads(path.read_text())
    episode["scores"]["scores"]["judgment"] = None
    path.write_text(json.dumps(episode))
    assert re.search("^agent +score +judgment +fidelity +solved", aer("report", run).stdout, re.MULTILINE)
