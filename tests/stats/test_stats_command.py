import math

import pytest
from bench import aer, aer_json


def write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return path


def test_figures_are_by_task(tmp_path):
    passes = {"a": 4, "b": 2, "c": 1, "d": 0, "e": 3}
    rows = [(task, trial, int(trial < count)) for task, count in passes.items() for trial in range(4)]
    found = aer_json("stats", write(tmp_path / "t.csv", "task,trial,score", [*rows, ("a", 4, "")]))
    assert (found["tasks"], found["mean"], found["unscored"]) == (5, 0.5, 1)
    # The tasks' means lie 0.5, 0, 0.25, 0.5 and 0.25 from the mean.
    assert found["stderr"] == pytest.approx(math.sqrt((2 * 0.5**2 + 2 * 0.25**2) / 4 / 5))
    assert found["pass_k"] == pytest.approx({"1": 0.5, "2": (6 + 1 + 3) / 30, "3": (4 + 1) / 20, "4": 1 / 5})
    assert 0 < found["interval"][0] < 0.5 < found["interval"][1] < 1


def test_two_tables_are_compared_on_the_tasks_they_share(tmp_path):
    ours = write(tmp_path / "ours.csv", "task,score", [(task, 0.9) for task in range(21)])
    theirs = write(tmp_path / "theirs.csv", "task_id,reward", [(task, 60) for task in range(20)])
    found = aer_json("stats", ours, "--against", theirs, "--against-full-score", 100)
    assert (found["verdict"], found["difference"]) == ("better", 0.3)
    assert (found["tasks"], found["paired_tasks"], found["unpaired_tasks"]) == (21, 20, 1)
    assert 0 < found["difference_interval"][0] < 0.3 < found["difference_interval"][1]


def test_several_arms_are_ranked_and_their_names_stay_text(tmp_path):
    arms = {"[red]a\x1b[2J": 1, "b": 1, "c": 0}
    rows = [(task, name, score) for task in range(10) for name, score in arms.items()]
    table = write(tmp_path / "t.csv", "task,arm,score", rows)
    found = aer_json("stats", table)
    assert (found["mean"], [arm["rank"] for arm in found["arms"]]) == (None, [1, 1, 3])
    assert [one["adjusted_p"] for one in found["comparisons"]] == pytest.approx([1, 6 / 1024, 6 / 1024])
    shown = aer("stats", table).stdout
    assert "[red]a\\x1b[2J against c: better" in shown
    assert "\x1b" not in shown


def test_bad_input_is_one_message(tmp_path):
    done = aer("stats", tmp_path / "missing.csv")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "missing.csv" in done.stderr
