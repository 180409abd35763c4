import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from bench import QUICK_SUITE, aer, aer_json, sim_task

from aerbench.suites import SUITES

ROOT = Path(__file__).parents[2]


def test_generated_tasks_have_two_halves_and_a_solution_that_scores_1(tmp_path):
    tasks = aer_json("generate", "sim", "--level", 0, "--count", 2, "--out", tmp_path / "a b")["tasks"]
    assert len(set(tasks)) == 2
    assert (Path(tasks[0]) / "public/TASK.md").is_file()
    graded = aer_json("grade", tasks[0], f"{tasks[0]}/private/solution")
    assert (graded["score"], graded["scores"]["fidelity"], graded["problems"]) == (1, 1, [])
    assert aer_json("grade", tasks[1], f"{tasks[0]}/private/solution")["score"] <= 0.15


def test_a_larger_count_extends_a_smaller_one(tmp_path):
    def names(count):
        return aer_json("generate", *QUICK_SUITE, "--count", count, "--secret", "s", "--out", tmp_path)[
            "tasks"
        ]

    assert names(1) == names(2)[:1]


def test_a_grade_reads_as_a_table_with_its_problems(tmp_path):
    shown = aer(
        "grade",
        sim_task(0).save(tmp_path),
        tmp_path / "é[red]none",
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    ).stdout
    assert "judgment" in shown
    assert "[red]none is missing" in shown


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate chess --out out", "unknown suite 'chess'. Choose from sim, vm, archive"),
        ("generate sim --level 9 --out out", "no level 9. Choose from 0, 1, 2, 3, 4, 5."),
        ("generate sim --count 0 --out out", "Give 1 or more"),
        ("generate sim --secret= --out out", "the secret is empty"),
        ("generate worlds --level 0 --out file/under", "Not a directory"),
        ("generate sim", "Missing option '--out'"),
        ("generate sim --level two --out out", "Invalid value for '--level'"),
        ("grade full full", "is not a task"),
        ("run sim --agent shell --out out", "needs a model"),
        ("run sim --agent nothing --model openai/x --out out", "none of these agents uses a model"),
        ("run sim --agent shell --model acme/x --out out", "acme"),
        ("run sim --agent shell --model openai/x --price 3 --out out", "IN,OUT"),
        ("run sim --agent nothing --temperature 1 --out out", "and no model"),
        ("study nowhere --out out", "neither a file nor a study"),
        ("replay full", "is not a run"),
        ("reveal full", "is not a run"),
        ("run sim --out out", "no agent was given"),
        ("run sim --agent g8 --out out", "unknown agent 'g8'. Choose from shell,"),
        ("run chess --agent nothing --out out", "neither a suite nor a folder"),
        ("run full --agent nothing --out out", "holds no task"),
        ("run tasks --level 1 --agent nothing --out out", "already made"),
        ("run tasks --count 5 --agent nothing --out out", "holds 1 task"),
        ("run sim --agent nothing --out full", "already holds something"),
        ("run sim --agent nothing --jobs 0 --out out", "--jobs 1 or more"),
        ("run sim --agent nothing --trials 0 --out out", "--trials 1 or more"),
        ("run sim --agent nothing --max-actions -1 --out out", "-1 actions"),
        ("run sim --agent nothing --mount file --out out", "--agent-cmd too"),
        ("run sim --agent-cmd true --mount nowhere --out out", "nowhere"),
        ("run sim --agent-cmd= --out out", "--agent-cmd is empty"),
        ("run tasks --trials 3 --agent-cmd no-such-agent --out out", "no-such-agent: command not found"),
    ],
)
def test_bad_input_is_one_message_and_loses_nothing(tmp_path, line, message):
    (tmp_path / "full").mkdir()
    (tmp_path / "full/kept").write_text("mine")
    (tmp_path / "file").write_text("mine")
    sim_task(0).save(tmp_path / "tasks")
    done = aer(*line.split(), "--json", cwd=tmp_path)
    assert done.returncode == 2
    assert message in json.loads(done.stdout)["error"]
    assert done.stderr.count("aer: ") == 1
    assert "Traceback" not in done.stderr
    assert os.listdir(tmp_path / "full") == ["kept"]  # noqa: PTH208
    assert not list(tmp_path.glob("out/*"))


def test_list_names_the_suites_and_agents():
    listed = aer_json("list")
    assert [(suite["name"], suite["levels"]) for suite in listed["suites"]] == [
        (
            name,
            (
                {"worlds": [0, 1, 2]}
                | {one: [2] for one in ("mini-001", "programs", "syn-ledger", "documents")}
            ).get(name, list(range(6))),
        )
        for name in SUITES
    ]
    assert "tool-names" in [transform["name"] for transform in listed["transforms"]]
    assert [agent["name"] for agent in listed["agents"]] == [
        "shell",
        "nothing",
        "random",
        "memoriser",
        "static",
        "investigator",
        *(f"g{rung}" for rung in range(8)),
        *["a1", "a2", "a3", "a4-always", "a4-never", "a5", "a6", "a7", "a8"],
    ]
    assert "investigator" in aer("list").stdout


def test_doctor_passes_here_and_says_what_to_install_elsewhere(tmp_path):
    assert aer_json("doctor")["ok"]
    done = aer("doctor", "--json", env={"PATH": str(tmp_path)})
    failed = {
        check["name"]: check["detail"] for check in json.loads(done.stdout)["checks"] if not check["ok"]
    }
    assert done.returncode == 1
    assert "apt install gcc" in failed["compiler"]
    assert "apt install bubblewrap" in failed["sandbox"]


def test_help_imports_nothing_heavy():
    script = "import sys, aerbench.cli; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"pydantic", "rich", "jinja2", "yaml"} & set(loaded.split())


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    script = f"import aerbench.cli as cli; assert cli.__file__.startswith('{tmp_path}'); cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "demo", "--secret", "demo", "--out", "run"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    scores = {
        words[0]: float(words[1])
        for words in map(str.split, done.stdout.splitlines())
        if words and "/1" in words[-4:][0]
    }
    assert scores["memoriser"] == 0
    assert scores["investigator"] >= 0.8
