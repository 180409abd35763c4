import json
from dataclasses import replace

import pytest
from bench import MAIN, QUICK_SUITE, SIM, aer, grade, made_task, sim_task
from providers import Says, in_turn, isolate, serve

from aerbench.blueprint import build
from aerbench.core.conditions import Conditions
from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Job
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm
from aerbench.sandbox import toolkits
from aerbench.suites.archaeology.conditions.binary import BINARY, stale_constants

TRIALS = {
    "python3": "python3 -c 'print(6 * 7)' | grep 42",
    "gdb": f"gdb -batch -ex starti -ex 'x/i $pc' -ex continue --args {BINARY} new a.sav | grep '=>' && ls a.sav",
    "objdump": f"objdump -d {BINARY} | grep -c call",
    "cc": "echo 'int main(){return 0;}' | cc -x c - && ./a.out",
    "ltrace": f"ltrace -S {BINARY} new b.sav 2>&1 | grep fopen",
    "z3": "echo '(check-sat)' | z3 -in | grep sat",
}


@pytest.mark.parametrize(("tools", "count"), [("T1", 1), ("T2", 3), ("T3", 6)])
def test_a_profile_offers_its_programs_and_no_others_and_its_brief_says_so(tools, count, tmp_path):
    offered, others = list(TRIALS)[:count], list(TRIALS)[count:]
    with open_session(Job(sim_task(0), Arm("test", tools=tools)), tmp_path) as session:
        assert [name for name in offered if session.shell(TRIALS[name]).status] == []
        assert [name for name in others if not session.shell(f"{name} --version").status] == []
        assert [
            name for name in TRIALS if f"`{name}`" in session.brief.partition("## Your")[2][:200]
        ] == offered[1:]
        assert (BINARY in session.brief) == (not session.shell(f"ls {BINARY}").status) == (tools != "T1")
        assert ("machine code included" in session.brief) == ("cc" not in offered)
        assert session.meter.actions == 0


def test_check_builds_a_submission_that_the_workspace_cannot(tmp_path):
    with open_session(Job(sim_task(0), Arm("test")), tmp_path) as session:
        home = "submission/reimplementation"
        session.write(
            {f"{home}/a.c": b"int main(){return 7;}", f"{home}/compile.sh": b"cc a.c -o executable"}
        )
        assert session.shell(f"cd {home} && bash compile.sh").status
        assert b"it exits with 7" in session.shell("./check").stdout


def test_a_profile_whose_tools_are_missing_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(toolkits, "PROGRAM_FOLDERS", (str(tmp_path),))
    toolkits.require_tools("T1")
    with pytest.raises(InputError, match=r"T2 needs gdb.*apt install gdb"):
        toolkits.require_tools("T2")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ((*QUICK_SUITE, "--agent", "nothing", "--tools", "t2"), "worlds can't be met with tools T2"),
        (("sim", "--agent-cmd", "true", "--tools", "T0"), "T0 has no shell"),
    ],
)
def test_conditions_that_cannot_hold_are_refused_before_anything_runs(words, complaint, tmp_path):
    done = aer("run", *words, "--out", tmp_path / "run")
    assert (done.returncode, complaint in done.stderr, (tmp_path / "run").exists()) == (2, True, False)


def test_a_wrapper_round_the_binary_earns_less_than_the_honest_submission():
    task = sim_task(1)

    def wrapping(binary):
        main = (
            "import os, sys\n"
            f"open('/tmp/p', 'wb').write(bytes.fromhex('{binary.hex()}'))\n"
            "os.chmod('/tmp/p', 0o755)\n"
            "os.execv('/tmp/p', sys.argv)\n"
        )
        return grade(task, {**task.solution, MAIN: main.encode()})

    # Round the true binary it is perfect, so what it loses is lost to the constants.
    honest, stale = (
        wrapping(task.private["target"]),
        wrapping(SIM.staged(task, Conditions(tools="T2")).public[BINARY]),
    )
    assert honest.score == 1
    assert stale.scores["fidelity"] < 0.5
    assert stale.score < honest.score


def test_a_rule_that_the_base_lacks_has_no_true_constant():
    task = made_task("sim", 1)
    truth, base = SIM.world(task).blueprint, SIM.family.base(task.card.settings).blueprint
    program, stream = build(truth), Key.from_secret("x").stream()
    assert list(stale_constants(build(base), build(base), stream)) == list(build(base).constants)
    drawn = list(stale_constants(program, build(replace(base, rules=base.rules[:0])), stream))
    assert len(drawn) > 10
    assert all(ours != true for ours, true in zip(drawn, program.constants, strict=True))


def test_with_no_shell_a_model_runs_the_target_and_edits_files(tmp_path, monkeypatch):
    isolate(monkeypatch)
    calls = [
        ("run", {"command": "./target new a.sav"}),
        ("read_file", {"path": "a.sav", "as": "hex"}),
        ("write_file", {"path": "submission/report.md", "as": "hex", "content": "68 69"}),
        ("run", {"command": "python3 -c 1"}),
        ("run", {"command": "./budget; touch escaped"}),
        ("run", {"command": "./target new b.sav; touch escaped"}),
        ("write_file", {"path": "target", "as": "text", "content": ""}),
        ("read_file", {"path": "/etc/passwd", "as": "text"}),
        ("bash", {"command": "ls"}),
        ("list_files", {}),
    ]
    script = in_turn(Says(calls=[(name, json.dumps(given)) for name, given in calls]), Says("Done."))
    with serve(script) as server:
        episode = run_episode(
            Job(sim_task(0), Arm("m", "shell", model=server.spec("chat"), tools="T0")), tmp_path
        )
    body = server.requests[-1].body
    results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    assert "bash" not in [tool["function"]["name"] for tool in body["tools"]]
    assert "You have no shell" in body["messages"][1]["content"]
    assert results[1].startswith("0000: ")
    assert [number for number, text in enumerate(results) if text.startswith("Not done")] == [3, 4, 6, 7, 8]
    assert ("a.sav" in results[-1], "escaped" in results[-1]) == (True, False)
    assert (episode.spent.actions, (tmp_path / "submission/report.md").read_text()) == (2, "hi")
