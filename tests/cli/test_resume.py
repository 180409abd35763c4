import json
import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from bench import AER, QUICK_SUITE, SPEC, aer, aer_json, rows, sim_task, wait_until
from warm_aer import killed

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.lab.run_folder import RunFolder


def quick_agent(tmp_path, solution):
    """It earns a score with one action, and leaves no program, which would be slow to grade."""
    (tmp_path / "answer").mkdir()
    (tmp_path / "answer" / SPEC).write_bytes(solution)
    return [
        "--mount",
        tmp_path / "answer",
        "--agent-cmd",
        f"./target new a; cp -r {tmp_path}/answer submission",
    ]


def ledgers(run):
    return {path: path.read_bytes() for path in run.glob("episodes/*/ledger.jsonl")}


def test_a_run_that_is_killed_again_and_again_ends_with_the_same_scores(tmp_path):
    """benchmarks/resume.py does this at length."""
    (task,) = aer_json("generate", "sim", "--level", 0, "--secret", "again", "--out", tmp_path / "t")["tasks"]
    agent = quick_agent(tmp_path, Path(task, "private/solution", SPEC).read_bytes())
    run, finished = tmp_path / "run", {}
    line = ["run", "sim", "--level", "0", "--secret", "again", "--trials", "8", *agent, "--out", run]
    for moment in (run.joinpath("run.json").exists, lambda: ledgers(run), lambda: len(ledgers(run)) > 3):
        with killed(*line):
            wait_until(moment)
        assert finished.items() <= ledgers(run).items()
        finished = ledgers(run)
    aer_json(*line)
    score = aer_json("grade", task, tmp_path / "answer")["scores"]["judgment"]
    assert finished.items() <= ledgers(run).items()
    assert score > 0
    assert [(float(row["judgment"]), row["actions"]) for row in rows(run)] == [(score, "1")] * 8
    assert len({row["score"] for row in rows(run)}) == 1


def test_a_run_that_fills_the_disk_says_so_and_resumes(tmp_path):
    disk, tasks = tmp_path / "disk", sim_task(0).save(tmp_path)
    disk.mkdir()
    agent = quick_agent(tmp_path, sim_task(0).solution[SPEC])
    run = shlex.join(map(str, [AER, "run", tasks, "--trials", 4, "--jobs", 1, *agent, "--out", disk / "run"]))
    # Room for the task and for some of the episodes.
    room = sum(-(-file.stat().st_size // 4096) * 4096 for file in tasks.rglob("*") if file.is_file()) + 48_000
    script = (
        f"head -c {2**23 - room} /dev/zero > {disk}/filler; {run}; echo $?; rm {disk}/filler; {run} --json"
    )
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(2**23), "--tmpfs", disk]
    done = subprocess.run([*small_disk, "sh", "-c", script], capture_output=True, text=True)
    status, resumed = done.stdout.splitlines()[-2:]
    assert status == "1"
    assert "the disk is full" in done.stderr
    episodes = json.loads(resumed)["episodes"]
    assert [episode["scores"]["scores"]["judgment"] for episode in episodes] == [1] * 4


@pytest.mark.parametrize("is_whole", [True, False])
def test_an_episode_that_was_graded_but_not_published_is_adopted(tmp_path, monkeypatch, is_whole):
    run, tasks = tmp_path / "run", sim_task(0).save(tmp_path)
    command = "head -c 16 /dev/urandom"
    monkeypatch.setattr(RunFolder, "add", lambda *_: sys.exit())
    with pytest.raises(SystemExit):
        carry_out(plan_run(tasks, arms_of(command=command)), run)
    (work,) = run.glob("private/work/*")
    graded = (work / "ledger.jsonl").read_bytes()
    if is_whole:
        assert "holds a different run" in aer("run", tasks, "--agent-cmd", "true", "--out", run).stderr
    else:
        os.truncate(work / "episode.json", 40)
    assert aer_json("run", tasks, "--agent-cmd", command, "--out", run)["complete"]
    assert (list(ledgers(run).values()) == [graded]) is is_whole
    assert aer_json("replay", run)["episodes"] == 1


@pytest.mark.parametrize("slip", ["ture", "true '", "true (x"])
def test_a_mistyped_command_can_be_mended_until_it_has_a_finished_episode(tmp_path, slip):
    run = tmp_path / "run"
    line = ["run", sim_task(0).save(tmp_path), "--jobs", 1, "--agent", "nothing", "--out", run, "--agent-cmd"]
    assert "didn't start" in aer(*line, slip).stderr
    before = ledgers(run)
    assert [arm["score"] for arm in aer_json(*line, "true")["arms"]] == [0, 0]
    assert before
    assert before.items() < ledgers(run).items()
    assert "private/commands.json" in aer(*line, "true again").stderr
    assert json.loads((run / "private/commands.json").read_text())["commands"] == {"command": "true"}


def test_two_commands_are_two_arms_and_an_edit_to_their_file_is_refused(tmp_path):
    (script := tmp_path / "agent" / "my agent.sh").parent.mkdir()
    script.write_text("exit $1")
    line = ["run", *QUICK_SUITE, "--mount", script.parent, "--out", tmp_path / "run"]
    line += ["--agent-cmd", f"sh '{script}' 0", "--agent-cmd", f"sh '{script}' 3"]
    for _ in range(2):
        outcomes = {arm["arm"]: list(arm["outcomes"]) for arm in aer_json(*line)["arms"]}
        assert outcomes == {"command 1": ["gave_up"], "command 2": ["crashed"]}
    script.write_text("exit 0")
    assert "would be of two agents" in aer(*line).stderr


def test_an_arm_that_is_mended_loses_its_episodes_without_a_score(tmp_path):
    task = sim_task(0)
    broken = replace(task, private={**task.private, "target": b"\x7fELF, cut short"}).save(tmp_path)
    line = ["run", broken, "--out", tmp_path / "run", "--agent-cmd"]
    assert aer(*line, "./target new a").returncode == 1
    assert [episode["error"] for episode in aer_json(*line, "true")["episodes"]] == [None]


def test_a_fresh_secret_is_kept_for_the_resume(tmp_path):
    line = ["run", *QUICK_SUITE, "--agent", "nothing", "--out", tmp_path]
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
    with killed(*line):
        wait_until(lambda: list(tmp_path.glob("run/private/work/*/ledger.jsonl")))
        second = aer(*line)
    assert second.returncode == 2
    assert "another aer is working" in second.stderr


def test_a_study_leaves_its_verdicts_and_a_dry_run_leaves_nothing(tmp_path):
    for level in (0, 1):
        sim_task(level).save(tmp_path / "made")
    study = tmp_path / "study.yaml"
    study.write_text(
        "tasks: {folder: made}\n"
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
