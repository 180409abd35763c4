import json
import subprocess
import sys
from contextlib import closing

import pytest
from bench import SIM, aer, aer_json, made_task, quickly_graded, rows, sim_task

from aerbench.core.conditions import Conditions
from aerbench.core.files import into, write_tree
from aerbench.core.invocation import Invocation
from aerbench.core.task import Settings
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Job
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm
from aerbench.lab.study_file import read_study
from aerbench.suites import SUITES
from aerbench.suites.archaeology.conditions.community import community_files
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.shipped import FAMILIES


@pytest.mark.parametrize("suite", ["sim", "versions", "clone"])
def test_each_prior_gives_its_files_and_its_brief_names_no_others(suite):
    for prior in ("P0", "P1", "P2"):
        files = SUITES[suite].staged(made_task(suite, 0), Conditions(prior=prior)).public
        brief = files["TASK.md"].decode()
        assert ("MANUAL.md" in files) == ("MANUAL.md" in brief) == (prior != "P0")
        assert ("community/editor.py" in files) == ("community/" in brief) == (prior == "P2")
        assert ("source/main.py" in files) == ("source/" in brief) == (suite == "versions" and prior != "P0")


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.name)
def test_the_communitys_editor_writes_what_the_base_would(family, tmp_path):
    world = family.base(Settings(2))
    examiner = Examiner(world, Settings(2))
    field = max(world.variables, key=lambda each: (each.count or 0, each.size))
    value = world.ends[field.name][1]
    write_tree(tmp_path, {**community_files(world.blueprint), "a.sav": examiner.file({})})
    names = [f"{field.name}.{item}" for item in range(field.count)] if field.count else [field.name]
    words = [sys.executable, "community/editor.py", "a.sav", *(f"{name}={value}" for name in names)]
    assert f"{names[-1]} = {value}\n" in subprocess.check_output(words, cwd=tmp_path, text=True)
    wanted = examiner.file({field.name: [value] * field.count if field.count else value})
    assert (tmp_path / "a.sav").read_bytes() == wanted != examiner.file({})


def test_with_no_manual_nothing_is_owed_to_refuting_it(tmp_path):
    told, untold = (
        run_episode(Job(quickly_graded(sim_task(0)), Arm("i", "investigator", prior=prior)), tmp_path).scores
        for prior in ("P1", "P0")
    )
    assert (told.measures["response"] is None, untold.measures["response"] is None) == (False, True)
    assert untold.scores["falsification"] > 0.5


def test_noise_is_seeded_and_neither_check_nor_the_scores_see_it(tmp_path):
    task = quickly_graded(sim_task(0))

    def lines(seed):
        with closing(SIM.open(SIM.staged(task, Conditions(noise=True)), seed)) as target:
            return [target.call("target", Invocation(("new", "a")).arguments()).stdout for _ in range(4)]

    assert lines(0) == lines(0) != lines(1)
    assert len(set(lines(0))) > 1
    with open_session(Job(task, Arm("test", noise=True)), tmp_path) as session:
        session.write(into("submission", task.solution))
        assert session.shell("./target new a && ./target show a").stdout.count(b"[took ") == 2
        assert b"reimplementation agrees with 2 of 2" in session.shell("./check").stdout
        assert "line of noise" in session.brief
    quiet, noisy = (
        run_episode(Job(task, Arm("i", "investigator", noise=noise)), tmp_path).scores
        for noise in (False, True)
    )
    assert noisy.scores == quiet.scores


def test_a_run_under_conditions_replays_and_refuses_to_resume_under_others(tmp_path):
    words = (
        "run",
        "sim",
        "--level",
        0,
        "--secret",
        "s",
        "--out",
        tmp_path,
        "--budget",
        "long",
        "--max-cpu",
        50,
    )
    words += ("--agent-cmd", "./target new a; cp TASK.md submission/ 2>/dev/null; ! ls check MANUAL.md")
    aer_json(*words, "--noise", "--no-check", "--prior", "P0", "--no-calibration")
    start = json.loads(next(tmp_path.glob("episodes/*/ledger.jsonl")).read_text().partition("\n")[0])
    assert (start["budget"]["seconds"], start["budget"]["cpu_seconds"]) == (86400, 50)
    assert [(row["outcome"], row["calibration"]) for row in rows(tmp_path)] == [("gave_up", "")]
    assert aer_json("replay", tmp_path)["ok"]
    assert "noise was True and is now False" in aer(*words, "--no-check", "--prior", "P0").stderr


def test_the_probing_script_shows_what_a_byte_changes_and_leaves_the_file(tmp_path):
    task = sim_task(0)
    field = SIM.world(task).variables[0]
    with open_session(Job(task, Arm("test", automation=True)), tmp_path) as session:
        line = f"./target new a; cp a b; python3 probe.py --file a --bytes {field.offset} show a && cmp a b"
        result = session.shell(line)
        assert f'(experiment 3): ["{field.shown_as}: '.encode() in result.stdout
        assert (result.status, "probe.py" in session.brief) == (0, True)


def test_a_study_gives_conditions_to_all_arms_or_to_one_and_sweeps_them(tmp_path):
    (path := tmp_path / "s.yaml").write_text(
        "tasks: {suite: sim}\nprior: p0\nbudget: mini\nsweep: {noise: [false, true]}\n"
        "arms: [{agent: static}, {agent: nothing, prior: P2, budget: {preset: long, tokens: 5}}]\n"
    )
    arms = read_study(path).study.arms
    assert [(arm.prior, arm.noise, arm.budget.seconds, arm.budget.tokens) for arm in arms[1:3]] == [
        ("P2", False, 86400, 5),
        ("P0", True, 1800, 5_000_000),
    ]
