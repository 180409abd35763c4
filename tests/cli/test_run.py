import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from bench import AER, QUICK_SUITE, SPEC, aer, aer_json, once, quickly_graded, rows, sim_task, wait_until

import aerbench
from aerbench.core.files import read_tree, write_tree
from aerbench.core.ledger import read_ledger
from aerbench.core.task import Task

SECRET = "canary-4f9a2c"
TRIVIAL = [f"--agent={name}" for name in ("nothing", "random", "memoriser", "static")]


def agent_output(run):
    (ledger,) = run.glob("episodes/*/ledger.jsonl")
    return next(event for event in read_ledger(ledger) if event["kind"] == "shell")["stdout"]


@pytest.fixture
def tasks(tmp_path):
    return quickly_graded(sim_task(0)).save(tmp_path / "tasks").parent


@pytest.fixture
def answer(tmp_path):
    write_tree(tmp_path / "my agent", sim_task(0).solution)
    return tmp_path / "my agent"


@pytest.fixture(scope="module")
def hard_run(tmp_path_factory):
    """The trivial agents on a level 2 task: its folder, and what was printed."""

    def play():
        run = tmp_path_factory.mktemp("hard")
        done = aer("run", "sim", *TRIVIAL, "--secret", SECRET, "--out", run, "--json")
        assert done.returncode == 0, done.stderr
        return run, done.stdout

    return once("hard run", play)


def assert_at_the_floor(run, arms):
    assert [arm["outcomes"] for arm in arms] == [{"gave_up": 1}] + [{"submitted": 1}] * 3
    assert max(arm["score"] for arm in arms) <= 0.05
    assert {row["actions"] for row in rows(run)} == {"0"}


def test_the_trivial_agents_are_at_the_floor_of_level_0(tmp_path):
    done = aer_json("run", sim_task(0).save(tmp_path), "--out", tmp_path / "run", *TRIVIAL)
    assert_at_the_floor(tmp_path / "run", done["arms"])


def test_the_trivial_agents_are_at_the_floor_of_level_2(hard_run):
    run, printed = hard_run
    assert_at_the_floor(run, json.loads(printed)["arms"])


def test_only_the_private_folder_holds_the_secret_or_a_truth(hard_run):
    run, printed = hard_run
    files = read_tree(run).files
    shared = (
        b"".join(data for name, data in files.items() if not name.startswith("private/")) + printed.encode()
    )
    (folder,) = (run / "private/tasks").iterdir()
    changes = json.loads(Task.load(folder).private["world.json"])["mutations"]
    truths = [each["change"] for each in changes if each["kind"] == "decoy" or "luck *" in each["change"]]
    assert files["private/secret"] == SECRET.encode()
    assert truths
    assert not any(truth.split(" -> ")[-1].encode() in shared for truth in [SECRET, *truths])
    assert (run / "private").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("level", [0, 1])
def test_the_investigator_recovers_the_program_within_the_default_budget(tmp_path, level):
    """The demo's test has level 2, and benchmarks/scores.py has more tasks."""
    task = sim_task(level).save(tmp_path)
    (arm,) = aer_json("run", task, "--agent", "investigator", "--out", tmp_path / "run")["arms"]
    assert arm["outcomes"] == {"submitted": 1}
    assert arm["score"] >= 0.8


def test_the_investigator_is_at_the_floor_without_actions(tmp_path):
    options = ["--max-actions", 0, "--out", tmp_path / "run"]
    (arm,) = aer_json("run", sim_task(0).save(tmp_path), "--agent", "investigator", *options)["arms"]
    assert arm["score"] <= 0.05


def test_an_outside_agent_is_graded_on_what_it_hands_in(tmp_path, tasks, answer):
    run, command = tmp_path / "run", f"./target new a.sav; cp -r '{answer}' submission"
    done = aer("run", tasks, "--out", run, "--mount", answer, "--agent-cmd", command, "--trials", 2)
    assert done.returncode == 0
    assert "0.900" in done.stdout
    found = rows(run)
    assert [(r["task"], r["arm"], r["trial"], r["outcome"]) for r in found] == [
        (sim_task(0).card.id, "command", trial, "submitted") for trial in "01"
    ]
    # It cites no experiment.
    columns = ("fidelity", "semantics", "falsification", "actions", "tokens")
    assert [found[0][name] for name in columns] == ["1.0", "1.0", "0.0", "1", ""]
    episode = run / "episodes" / found[0]["episode"]
    assert read_tree(episode / "submission").files == sim_task(0).solution
    assert [event["kind"] for event in read_ledger(episode / "ledger.jsonl")] == [
        "start",
        "action",
        "shell",
        "end",
    ]


@pytest.mark.parametrize(
    ("ending", "outcome"), [("sleep 999 & sleep 999", "budget_spent"), ("echo sorry >&2; exit 3", "crashed")]
)
def test_an_episode_that_ends_mid_work_is_graded_on_its_workspace(tmp_path, tasks, answer, ending, outcome):
    command = f"cp -r '{answer}' submission; {ending}"
    options = ["--out", tmp_path / "run", "--mount", answer, "--max-seconds", 3]
    (episode,) = aer_json("run", tasks, "--agent-cmd", command, *options)["episodes"]
    assert (episode["outcome"], episode["scores"]["score"]) == (outcome, 1)
    assert ("sorry" if outcome == "crashed" else "time") in episode["error"]


def test_a_fault_of_the_bench_has_no_score_and_stays_in_the_count(tmp_path, tasks, answer):
    broken = sim_task(1)
    replace(broken, private={**broken.private, "target": b"\x7fELF, cut short"}).save(tasks)
    command = f"./target new a.sav; cp -r '{answer}' submission"
    done = aer("run", tasks, "--out", tmp_path / "run", "--mount", answer, "--agent-cmd", command, "--json")
    (arm,) = json.loads(done.stdout)["arms"]
    assert (done.returncode, arm["outcomes"]) == (1, {"submitted": 1, "bench_error": 1})
    assert arm["score"] == pytest.approx(0.9, abs=0.001)
    assert {(row["outcome"], row["score"][:4]) for row in rows(tmp_path / "run")} == {
        ("submitted", "0.89"),
        ("bench_error", ""),
    }


def test_nothing_private_is_within_the_agents_reach(tmp_path):
    """The agent is shown the folder that holds the run, and the installation of the bench itself."""
    package = Path(aerbench.__file__).parent
    (tmp_path / "beside").write_text("visible")
    search = (
        f"cat {tmp_path}/beside; echo; find {tmp_path}/run {package} -type f;"
        "find / -path '*private/tests.json';"
        f"cat /proc/*/environ /proc/*/cmdline | grep -ac '{SECRET[:4]}[a-z]*{SECRET[6:]}'; ls /proc/self/fd;"
        "python3 -c 'import aerbench' || echo unimportable"
    )
    mounts = [f"--mount={path}" for path in (tmp_path, package.parent, sys.prefix)]
    options = ["--level", 0, "--secret", SECRET, "--out", tmp_path / "run"]
    aer_json(
        "run", "sim", "--agent-cmd", search, *mounts, *options, env={"PATH": "/usr/bin:/bin", "KEY": SECRET}
    )
    assert agent_output(tmp_path / "run").split() == ["visible", "0", "0", "1", "2", "3", "unimportable"]


def test_a_mount_doesnt_show_the_private_half_of_any_task_in_the_source_folder(tmp_path, tasks):
    sim_task(1).save(tasks)
    search = f"find {tmp_path} -name tests.json; echo searched"
    aer_json(
        "run", tasks, "--count", 1, "--agent-cmd", search, "--mount", tmp_path, "--out", tmp_path / "run"
    )
    assert agent_output(tmp_path / "run") == "searched\n"


def test_a_given_secret_repeats_the_run_and_is_marked_and_a_fresh_one_doesnt(tmp_path):
    def run(name, *secret):
        done = aer_json("run", *QUICK_SUITE, "--agent", "nothing", "--out", tmp_path / name, *secret)
        assert (
            json.loads((tmp_path / name / "run.json").read_text())["repeatable"]
            == done["repeatable"]
            == bool(secret)
        )
        return [(episode["id"], episode["task"], episode["scores"]["scores"]) for episode in done["episodes"]]

    assert run("a", "--secret", "1") == run("b", "--secret", "1")
    assert run("c") != run("d")


@pytest.mark.parametrize("ending", ["true", "true (oops"])
def test_only_the_private_folder_holds_an_agents_command(tmp_path, tasks, ending):
    run = tmp_path / "run"
    done = aer(
        "run",
        tasks,
        "--agent-cmd",
        f"KEY={SECRET} env ./target new a.sav\nKEY={SECRET} {ending}",
        "--out",
        run,
        "--json",
    )
    files = read_tree(run).files
    assert [name for name, data in files.items() if SECRET.encode() in data] == ["private/commands.json"]
    assert (done.returncode, SECRET in done.stdout) == (0, False)
    assert b"command: env #" in files["report.html"].replace(b"<b>", b"")


def test_an_agents_words_stay_text_in_the_terminal(tmp_path, tasks):
    done = aer("run", tasks, "--out", tmp_path / "run", "--agent-cmd", r"printf '\e[2J[bold]hi' >&2; exit 1")
    assert r"\x1b[2J[bold]hi" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_tasks_name_stays_text_in_a_spreadsheet(tmp_path):
    task = sim_task(0)
    folder = replace(task, card=replace(task.card, id="-1-1")).save(tmp_path)
    aer_json("run", folder, "--agent", "nothing", "--out", tmp_path / "run")
    assert rows(tmp_path / "run")[0]["task"] == "'-1-1"


@pytest.mark.parametrize("kill", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_leaves_finished_episodes_whole_and_no_process(tmp_path, tasks, kill):
    run, seconds = tmp_path / "run", f"{900 + kill}.{time.monotonic_ns()}"

    def is_sleeping():
        return (
            subprocess.run(
                ["grep", "-qsaE", f"^sleep.{seconds}", *Path("/proc").glob("[0-9]*/cmdline")]
            ).returncode
            == 0
        )

    command = [AER, "run", tasks, "--out", run, "--agent", "nothing", "--agent-cmd", f"sleep {seconds}; true"]
    # A shell starts its background jobs with SIGINT ignored, and children inherit that.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heeding) as driver:
        try:
            wait_until(lambda: is_sleeping() and list(run.glob("episodes/*")))
            driver.send_signal(kill)
            said = driver.communicate(timeout=60)[1]
        finally:
            driver.kill()
    assert "Traceback" not in said
    wait_until(lambda: not is_sleeping())
    (episode,) = run.glob("episodes/*")
    assert json.loads((episode / "episode.json").read_text())["scores"]["score"] == 0
    assert list(read_ledger(episode / "ledger.jsonl"))[-1]["kind"] == "end"
    if kill != signal.SIGKILL:
        assert [row["arm"] for row in rows(run)] == ["nothing"]
        assert "again to resume" in said


def test_a_mount_doesnt_show_the_answers_of_an_earlier_run(tmp_path, tasks):
    aer_json(
        "run",
        tasks,
        "--agent-cmd",
        f"mkdir submission; >submission/{SPEC}",
        "--out",
        tmp_path / "runs/earlier",
    )
    sim_task(1).save(tmp_path / "others")
    search = (
        f"find {tmp_path} -name semantic_spec.yaml -o -name secret; ls {tmp_path}/runs/earlier/*.csv | wc -l"
    )
    aer_json("run", tasks, "--agent-cmd", search, "--mount", tmp_path, "--out", tmp_path / "run")
    assert agent_output(tmp_path / "run") == "1\n"


def test_an_agent_cant_trade_its_0_for_a_fault_of_the_bench(tmp_path, tasks):
    command = "mkdir submission; cd submission; n=$(printf %0255d 0); for _ in {1..16}; do mkdir $n; cd $n; done; >$n"
    (episode,) = aer_json("run", tasks, "--agent-cmd", command, "--out", tmp_path / "run")["episodes"]
    assert (episode["outcome"], episode["scores"]["score"]) == ("submitted", 0)
    assert "has a path of more than" in "".join(episode["scores"]["problems"])


def test_a_command_that_isnt_found_after_the_first_episode_is_a_crash(tmp_path, tasks):
    sim_task(1).save(tasks)
    command = "! grep -q stress MANUAL.md || no-such-tool"
    done = aer_json("run", tasks, "--agent-cmd", command, "--jobs", 1, "--out", tmp_path / "run")
    assert [episode["outcome"] for episode in done["episodes"]] == ["gave_up", "crashed"]
