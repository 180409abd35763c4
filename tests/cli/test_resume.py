import json
import random
import subprocess
import time

import pytest
from bench import AER, aer, aer_json, rows, sim_task, wait_until

RUN = [
    "run",
    "sim",
    "--level",
    "0",
    "--count",
    "3",
    "--trials",
    "2",
    "--agent",
    "investigator",
    "--secret",
    "again",
]


def scores(run):
    return [(row["episode"], row["outcome"], row["score"], row["actions"]) for row in rows(run)]


def ledgers(run):
    return {path: path.read_bytes() for path in run.glob("episodes/*/ledger.jsonl")}


def test_a_run_that_is_killed_again_and_again_ends_with_the_same_scores(tmp_path):
    aer_json(*RUN, "--out", tmp_path / "calm")
    run, moments, finished = tmp_path / "killed", random.Random(1), {}
    for kill in range(5):
        with subprocess.Popen(
            [AER, *RUN, "--out", run], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as driver:
            wait_until(lambda kill=kill: len(ledgers(run)) >= kill - 1)
            time.sleep(moments.uniform(0.3, 1.5))
            driver.kill()
        assert finished.items() <= ledgers(run).items()
        finished = ledgers(run)
    aer_json(*RUN, "--out", run)
    assert finished
    assert finished.items() <= ledgers(run).items()
    assert scores(run) == scores(tmp_path / "calm")


def test_a_run_that_fills_the_disk_says_so_and_resumes(tmp_path):
    disk, tasks = tmp_path / "disk", sim_task(0).save(tmp_path)
    disk.mkdir()
    run = f"{AER} run {tasks} --trials 4 --jobs 1 --agent investigator --out {disk}/run"
    script = f"head -c 4400000 /dev/zero > {disk}/filler; {run}; echo $?; rm {disk}/filler; {run} --json"
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", "5000000", "--tmpfs", disk]
    done = subprocess.run([*small_disk, "sh", "-c", script], capture_output=True, text=True)
    status, resumed = done.stdout.splitlines()[-2:]
    assert status == "1"
    assert "the disk is full" in done.stderr
    assert [episode["scores"]["score"] for episode in json.loads(resumed)["episodes"]] == [1] * 4


def test_a_fresh_secret_is_kept_for_the_resume(tmp_path):
    line = ["run", "sim", "--level", 0, "--agent", "nothing", "--out", tmp_path]
    assert aer_json(*line) == aer_json(*line, "--jobs", 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (["--trials", 3], "trials was 1 and is now 3"),
        (["--max-actions", 9], "arms.1.budget.actions was None and is now 9"),
    ],
)
def test_a_changed_definition_is_refused_with_the_difference(tmp_path, change, message):
    line = ["run", sim_task(0).save(tmp_path), "--agent", "nothing", "--out", tmp_path / "run"]
    aer_json(*line)
    before = ledgers(tmp_path / "run")
    done = aer(*line, *change)
    assert (done.returncode, ledgers(tmp_path / "run")) == (2, before)
    assert message in done.stderr


def test_a_second_process_on_the_same_folder_is_refused(tmp_path):
    line = ["run", sim_task(0).save(tmp_path), "--agent-cmd", "sleep 120", "--out", tmp_path / "run"]
    with subprocess.Popen([AER, *line], stderr=subprocess.DEVNULL) as first:
        try:
            wait_until(lambda: list(tmp_path.glob("run/private/work/*/ledger.jsonl")))
            second = aer(*line)
            assert (second.returncode, first.poll()) == (2, None)
            assert "another aer is working" in second.stderr
        finally:
            first.kill()


def test_a_study_leaves_its_verdicts_and_a_dry_run_leaves_nothing(tmp_path):
    study = tmp_path / "study.yaml"
    study.write_text(
        "tasks: {suite: sim, level: 0, count: 2}\n"
        "arms: [{agent: nothing}, {agent: nothing, name: twin}]\n"
        "compare: [{arms: [nothing, twin]}]"
    )
    assert aer_json("study", study, "--out", tmp_path / "run", "--dry-run")["episodes"] == 4
    assert not (tmp_path / "run").exists()
    done = aer_json("study", study, "--out", tmp_path / "run")
    (verdict,) = json.loads((tmp_path / "run/verdicts.json").read_text())["verdicts"]
    assert done["verdicts"] == [verdict]
    assert (verdict["verdict"], verdict["instrument_check"]) == ("no measurable difference", True)
    assert [row["arm"] for row in rows(tmp_path / "run")] == ["nothing", "twin"] * 2
    assert [arm["mean"] for arm in aer_json("stats", tmp_path / "run")["arms"]] == [0, 0]
