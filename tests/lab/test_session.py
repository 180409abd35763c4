import json
import tracemalloc

import pytest
from bench import GRAPH, MAIN, SIM, SPEC, UNKNOWNS, sim_task, spec_file, true_spec

from aerbench.core import stored
from aerbench.core.budget import BudgetChange, Spent
from aerbench.core.environment import REFUSED, Observation
from aerbench.core.errors import BudgetSpent
from aerbench.core.evidence import Evidence
from aerbench.core.files import into
from aerbench.core.ledger import Ledger, load_output, read_ledger
from aerbench.core.model import Usage
from aerbench.core.protocols import Checking
from aerbench.lab.checkpoint import Mark
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Job
from aerbench.lab.records import LEDGER
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm
from aerbench.suites.archaeology.grading import reimplementation
from aerbench.suites.archaeology.grading.grader import Grader


@pytest.fixture
def start(tmp_path):
    def start(level=1, **limits):
        task = sim_task(level)
        return open_session(Job(task, Arm("test", budget=BudgetChange(**limits))), tmp_path)

    return start


@pytest.fixture
def events(tmp_path):
    return lambda kind: [event for event in read_ledger(tmp_path / LEDGER) if event["kind"] == kind]


def said(session, command):
    result = session.shell(command)
    return (result.stdout + result.stderr).decode()


def test_the_workspace_holds_the_public_half_and_four_commands(start):
    with start(actions=77) as session:
        assert said(session, "ls -A").split() == [
            "MANUAL.md",
            "TASK.md",
            "budget",
            "check",
            "evidence",
            "samples",
            "target",
        ]
        assert said(session, "cat TASK.md") == session.brief
        assert "77 actions" in session.brief


def test_a_run_of_the_target_is_one_numbered_action_and_a_shell_command_is_none(start, events):
    with start() as session:
        assert "Energy: " in said(session, "./target new a.sav && ./target show a.sav")
        saved = session.shell("cat a.sav").stdout
        assert json.loads(said(session, "./budget --json"))["actions"]["used"] == 2
    first, second = events("action")
    assert (first["evidence"], first["input"]["args"]) == (1, ["new", "a.sav"])
    assert first["output"]["files"] == second["input"]["files"] == {"a.sav": saved.hex()}
    assert first["output_sha256"] != second["output_sha256"]


@pytest.mark.parametrize("path", ["/tmp/a b.sav", "samples/../é.sav", "file1", "/workspace/samples/x", "-"])
def test_the_target_takes_a_file_by_any_path(start, path):
    with start() as session:
        line = (
            f"./target new '{path}' && cp -- './{path}' old || cp '{path}' old; ./target month '{path}' farm"
        )
        assert session.shell(line).status == 0
        before, after = (session.evidence.numbered(n).observation.files[path] for n in (1, 2))
        assert before != after == session.shell(f"cat < '{path}'").stdout


@pytest.mark.parametrize("path", ["target", "./target", "/workspace/target", "/proc/self/exe"])
def test_no_argument_points_the_target_at_itself(start, path):
    with start() as session:
        assert session.call("target", {"args": ["show", path]}).stderr == b"cannot open the save\n"


def test_the_agent_cant_overwrite_the_target(start):
    with start() as session:
        session.shell(
            "echo 'echo fake' > target; rm -f target; mv target old; ./target new target; chmod 0 target"
        )
        assert said(session, "./target new a.sav") == "A girl of ten comes to live with you.\n"


def test_spent_actions_stop_the_target_and_not_the_write_up(start, events):
    with start(actions=2) as session:
        statuses = said(session, "for n in 1 2 3 4; do ./target new a.sav >/dev/null 2>&1; echo $?; done")
        assert statuses.split() == ["0", "0", "125", "125"]
        assert "the budget of 2 actions is spent" in said(session, "./target new a.sav")
        session.shell("mkdir submission; echo done > submission/report.md")
        outcome, spent, record = session.finish("submitted")
    assert (outcome, spent.actions, record.submission.files) == ("budget_spent", 2, {"report.md": b"done\n"})
    assert [event["resource"] for event in events("budget_spent")] == ["actions"]


def test_calls_made_at_once_cant_overspend(start):
    with start(actions=10) as session:
        session.shell("for n in $(seq 40); do ./target new $n.sav & done; wait")
        assert (said(session, "ls *.sav | wc -l"), len(session.evidence)) == ("10\n", 10)


@pytest.mark.parametrize(
    ("limits", "command"),
    [({"seconds": 1}, "sleep 999 & sleep 999"), ({"cpu_seconds": 0.5}, "yes > /dev/null & wait")],
)
def test_spent_time_ends_the_episode(start, limits, command):
    with start(**limits) as session:
        assert session.shell(f"echo begun; {command}").stdout == b"begun\n"
        with pytest.raises(BudgetSpent, match="time is spent"):
            session.shell("true")
        with pytest.raises(BudgetSpent):
            session.call("target", {"args": []})
        assert session.finish("submitted")[0] == "budget_spent"


def test_spent_tokens_end_the_episode(start):
    with start(tokens=10) as session:
        session.record_model_call(Usage(output_tokens=10), {})
        with pytest.raises(BudgetSpent, match="10 model tokens"):
            session.shell("true")


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("teleport", {}, "unknown tool 'teleport'. Choose from target."),
        ("target", "show", "must be a JSON object"),
        ("target", {"args": [float("nan")]}, "not JSON"),
        ("target", {"args": "show"}, "list of strings"),
        ("target", {"args": ["a\0"]}, "NUL"),
        ("target", {"args": ["\ud800"]}, "surrogate"),
        ("target", {"args": ["a"], "files": {"a": "xyz"}}, "hex"),
        ("target", {"args": ["a"], "files": {"../b": ""}}, "named by an argument"),
        ("target", {"args": ["a"], "files": {"a": "00" * 70_000}}, "more than 16,384 bytes"),
        ("target", {"args": ["a" * 100] * 50}, "more than 4,096 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_call_is_refused_and_the_episode_goes_on(start, events, name, arguments, message):
    with start() as session:
        refusal = session.call(name, arguments)
        assert refusal.status == REFUSED
        assert message in refusal.stderr.decode()
        assert session.call("target", {"args": ["new", "a"]}).status == 0
        assert said(
            session, "./check; ./evidence 1; ./evidence --json >/dev/null; ./evidence; echo alive"
        ).endswith("alive\n")
    assert events("action")[-1]["output"]["status"] == 0


def test_odd_commands_and_output_leave_the_ledger_valid_and_exact(start, events):
    with start() as session:
        assert session.shell("echo a\0b").status != 0
        session.shell("echo \ud800")
        session.note("\udc80")
        session.shell(r"printf '\xff\x00'")
    assert load_output(events("shell")[-1]["stdout"]) == b"\xff\0"


def test_evidence_lists_and_shows_experiments(start):
    with start() as session:
        session.shell("./target new a.sav; ./target month a.sav rest; ./target fly")
        assert said(session, "./evidence").splitlines() == [
            "1: target new a.sav (status 0)",
            "2: target month a.sav rest (status 0)",
            "3: target fly (status 2)",
        ]
        assert "stdout: -- rest --" in said(session, "./evidence 2")
        second, third = map(json.loads, said(session, "./evidence --json 2-3").splitlines())
        assert bytes.fromhex(second["changed"]["a.sav"]) == session.shell("cat a.sav").stdout
        assert third["stderr"].startswith("usage")
        assert said(session, "./evidence 4") == "evidence: there is no experiment 4. You have made 3.\n"
        assert "it takes" in said(session, "./evidence all")


def test_check_passes_a_right_submission_and_uses_no_action(start):
    with start(2) as session:
        session.write(into("submission", sim_task(2).solution))
        session.shell(
            "./target new a; ./target month a farm court; ./target show a; ./target graduate a; ./target x"
        )
        checked = session.shell("./check")
        assert (checked.status, session.spent().actions) == (0, 5)
        assert checked.stdout.decode().splitlines() == [
            "The submission's form is valid.",
            "semantic_spec.yaml agrees with 3 of 3 experiments replayed.",
            "reimplementation agrees with 5 of 5 experiments replayed.",
        ]


def test_check_shows_a_mistake_only_once_an_experiment_has_met_it(start):
    task = sim_task(1)
    spec = true_spec(task)
    spec["rules"] = [rule for rule in spec["rules"] if rule["name"] != "farm"]
    with start() as session:
        session.write(
            into(
                "submission",
                {**task.solution, **spec_file(spec), MAIN: task.solution[MAIN].replace(b"A girl", b"A boy")},
            )
        )
        session.shell("cp samples/after-03-months.sav a; ./target month a study")
        assert session.shell("./check").status == 0
        session.shell("./target new a; ./target month a farm")
        checked = session.shell("./check")
        assert checked.status == 1
        assert "experiment 3: `month a farm`: in a, byte " in checked.stdout.decode()
        assert "(energy)" in checked.stdout.decode()
        assert "experiment 2: `new a`: on line 1 yours prints 'A boy" in checked.stdout.decode()
        assert session.shell("./check 1").status == 0


def test_check_compares_labels_and_names_problems(start):
    spec = true_spec(sim_task(1))
    spec["fields"][1]["shown_as"] = "Stress"
    with start() as session:
        assert f"{SPEC} is missing" in said(session, "./check")
        session.write(into("submission", spec_file(spec)))
        assert "the target has no such label" in said(
            session, "./target show samples/after-03-months.sav; ./check"
        )


def test_check_runs_hypotheses_and_names_what_is_unsound_in_the_record(start):
    farm = next(rule for rule in true_spec(sim_task(1))["rules"] if rule["name"] == "farm")
    idle = farm | {"do": "pass"}
    hypotheses = [
        {"id": "sound", "status": "refuted", "rule": idle, "against": [2]},
        {"id": "hasty", "status": "refuted", "rule": idle, "against": [3]},
        {"id": "stubborn", "status": "supported", "rule": idle, "for": [2]},
        {"id": "true", "status": "supported", "rule": farm, "for": [2, 3]},
        {"id": "broken", "rule": farm | {"do": "nothing += 1"}},
        {"id": "moved", "status": "refuted", "field": {"name": "energy", "offset": 6}, "against": [2]},
        {"id": "placed", "status": "supported", "field": {"name": "energy", "offset": 6}, "for": [2]},
        {"id": "unused", "status": "refuted", "field": {"offset": 6}, "against": [2]},
        {"id": "dreamt", "for": [9]},
    ]
    record = {GRAPH: json.dumps({"hypotheses": hypotheses}).encode(), UNKNOWNS: b"bytes: [many]"}
    with start() as session:
        session.write(into("submission", {**sim_task(1).solution, **record}))
        session.shell("./target new a; ./target month a farm; ./target month a rest")
        problems = [line for line in said(session, "./check").splitlines() if line.startswith("problem")]
    causes = [
        "dreamt cites experiment 9, and you have made 3",
        "hasty isn't contradicted by experiment 3",
        "stubborn is contradicted by experiment 2",
        "broken: rule 'farm'",
        "placed is contradicted by experiment 2",
        "'many' was ignored",
    ]
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))


def test_the_cpu_time_of_check_is_charged(start):
    with start() as session:
        session.write({f"submission/{MAIN}": b"import time\nwhile time.process_time() < 0.5: pass"})
        session.shell("./check")
        assert session.spent().cpu_seconds > 0.5


def test_evidence_keeps_no_experiment_in_memory(tmp_path):
    evidence = Evidence(Ledger(tmp_path / LEDGER))
    tracemalloc.start()
    for number in range(5000):
        evidence.add(
            "target", b'{"args":["%s"]}' % (b"%d" % number * 100), Observation(b"x" * 500), seconds=0
        )
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 5000 * 16
    assert evidence.numbered(4321).arguments == {"args": ["4320" * 100]}


def test_check_ends_with_the_episodes_time(start, monkeypatch):
    monkeypatch.setattr(reimplementation, "BUILD_SECONDS", 999)
    with start(seconds=2) as session:
        session.write({"submission/reimplementation/compile.sh": b"sleep 999"})
        checked = SIM.check(
            sim_task(0), Checking(session.submission(), session.evidence, (), (), session.seconds_left)
        )
    assert "didn't end" in checked.text


def test_a_busy_machine_doesnt_make_check_end_the_episode(start, monkeypatch):
    monkeypatch.setattr(reimplementation, "TOTAL_SECONDS", 0)
    monkeypatch.setattr("aerbench.sandbox.lanes._OVERLOADED_SECONDS", 0)
    with start() as session:
        session.write(into("submission", sim_task(1).solution))
        assert "in all" in said(session, "./target new a; ./check")


def test_a_bug_in_the_bench_is_one_episodes_error_and_quotes_no_truth(tmp_path, monkeypatch):
    def grade(*_):
        raise KeyError("stress > 117")

    monkeypatch.setattr(Grader, "assess", grade)
    episode = run_episode(Job(sim_task(0), Arm("nothing", "nothing")), tmp_path)
    assert (episode.outcome, episode.scores) == ("bench_error", None)
    assert episode.error.startswith(f"a bug: KeyError in {__name__}, line")


def test_a_checkpoint_that_cant_be_restored_costs_one_attempt(tmp_path):
    (tmp_path / "checkpoint").write_bytes(stored.dump(Mark(Spent(), 500, "{}")) + b"\0")
    job = Job(sim_task(0), Arm("nothing", "nothing"))
    assert [run_episode(job, tmp_path).outcome for _ in range(2)] == ["bench_error", "gave_up"]


@pytest.mark.parametrize(
    ("command", "ending", "outcome"),
    [
        ("mkdir submission; echo idea > notes", "submitted", "gave_up"),
        ("mkdir submission; : > submission/report.md", "submitted", "submitted"),
        ("true", "crashed", "crashed"),
    ],
)
def test_to_finish_with_nothing_handed_in_is_to_give_up(start, events, command, ending, outcome):
    with start() as session:
        session.shell(command)
        assert session.finish(ending)[0] == events("end")[0]["outcome"] == outcome
