import json

import pytest
from bench import GRAPH, SIM, SPEC, aer, aer_json, sim_task, spec_file, true_spec

from aerbench.core import snapshots
from aerbench.core.files import Tree, into
from aerbench.core.ledger import read_ledger
from aerbench.core.snapshots import Camera, Snapshot, spread
from aerbench.lab.job import Job
from aerbench.lab.records import LEDGER
from aerbench.lab.seat import open_session
from aerbench.lab.study import Arm

FARM = "./target new a; ./target month a farm"


def seated(folder):
    return open_session(Job(sim_task(1), Arm("test")), folder)


def taken(folder):
    events = (event for event in read_ledger(folder / LEDGER) if event["kind"] == "snapshot")
    return [(each.actions, each.files(folder / LEDGER)) for each in map(Snapshot.of, events)]


def test_a_snapshot_is_taken_when_the_folder_has_changed_even_within_one_command(tmp_path):
    with seated(tmp_path) as session:
        session.shell(
            "./target new a; mkdir submission; echo 1 > submission/n; ./target new a; ./target new a"
        )
        session.shell("echo 2 > submission/n")
        session.shell("true")
        session.shell("true")
    assert taken(tmp_path) == [(1, {"n": b"1\n"}), (3, {"n": b"2\n"})]


def test_snapshots_survive_a_resume_which_doesnt_repeat_the_last(tmp_path, monkeypatch):
    monkeypatch.setenv("AER_CHECKPOINT_SECONDS", "0")
    with seated(tmp_path) as session:
        session.shell("mkdir submission; echo 1 > submission/n; ./target new a")
        session.checkpoint(dict)
        session.shell("echo lost > submission/n; ./target new a")
    with seated(tmp_path) as session:
        session.shell("./target new a; echo 2 > submission/n; ./target new a")
    assert taken(tmp_path) == [(0, {"n": b"1\n"}), (2, {"n": b"2\n"})]


def test_an_agent_that_never_stops_rewriting_leaves_few_snapshots_and_bounded_bytes(tmp_path, monkeypatch):
    def count(folder, size):
        folder.mkdir()
        versions = (Tree({"n": b"%d" % n + bytes(size)}) for n in range(20_000))
        camera = Camera(folder / LEDGER, lambda _: next(versions), ())
        return sum(camera.look(n) is not None for n in range(20_000) if camera.is_due(n))

    monkeypatch.setattr(snapshots, "write_durably", lambda path, data: path.write_bytes(data))
    monkeypatch.setattr(snapshots, "MAX_BYTES", 10_000)
    assert 100 < count(tmp_path / "small", 0) < 400
    assert count(tmp_path / "large", 990) == 10


def test_the_graded_snapshots_cover_the_episode_though_most_were_taken_in_a_burst():
    times = [*range(100), *range(1000, 9000, 1000)]
    chosen = spread([Snapshot(time, None, time, {}) for time in times])
    assert [each.actions for each in chosen] == [0, 99, *range(1000, 9000, 1000)]


def test_the_curve_and_the_life_of_a_mistake_come_from_the_snapshots(tmp_path):
    right = true_spec(sim_task(1))
    farm = next(rule for rule in right["rules"] if rule["name"] == "farm")
    mistake = farm | {"do": f"{farm['do']}; energy += 1"}
    wrong = right | {"rules": [mistake if rule is farm else rule for rule in right["rules"]]}
    refutation = {"hypotheses": [{"status": "refuted", "rule": mistake, "against": [6]}]}
    with seated(tmp_path) as session:
        session.shell("./target new a")
        for spec, actions in (
            (right | {"rules": []}, "./target show a"),
            (wrong, f"./target show a; ./target month a rest; {FARM}"),
            (right, "./target show a"),
            (wrong, FARM + "; ./target show a; ./target show a"),
        ):
            session.write(into("submission", spec_file(spec)))
            session.shell(actions)
        session.write(into("submission", {**spec_file(right), GRAPH: json.dumps(refutation).encode()}))
        scores = SIM.grade(sim_task(1), session.finish("submitted")[2])
    assert [point.actions for point in scores.curve] == [1, 2, 6, 7, 11]
    assert [point.scores["judgment"] == 1 for point in scores.curve] == [False, False, True, False, True]
    assert scores.curve[0].score < scores.curve[1].score < scores.curve[-1].score == scores.score
    expected = {
        "actions_to_first_field": 1,
        "actions_to_first_rule": 2,
        "actions_to_reimplementation": None,
        "falsification_latency": 3,
        "error_half_life": 4,
        "repeated_errors": 1,
        "errors_recorded": 1,
        "false_records": 0,
        "probing_share": 0,
    }
    assert {name: scores.measures[name] for name in expected} == expected


@pytest.mark.parametrize(("drafted", "faults"), [(True, 0), (False, 2)])
def test_refuted_ideas_that_a_draft_held_are_no_straws(tmp_path, drafted, faults):
    spec = true_spec(sim_task(1))
    ideas = [{"rule": {"command": "month", "do": f"energy = {n}"}} for n in range(12)]
    refuted = [idea | {"status": "refuted", "against": [2]} for idea in ideas]
    with seated(tmp_path) as session:
        for hypotheses, command in ((ideas * drafted, FARM), (refuted, "true")):
            graph = json.dumps({"hypotheses": hypotheses}).encode()
            session.write(into("submission", {**spec_file(spec), GRAPH: graph}))
            session.shell(command)
        assert SIM.grade(sim_task(1), session.finish("submitted")[2]).measures["false_records"] == faults


def test_the_memoriser_obeys_the_manual_and_scores_1_on_its_version(tmp_path):
    def memorised(task, folder):
        folder.mkdir()
        with open_session(Job(task, Arm("test")), folder) as session:
            session.write(into("submission", task.control("memoriser")))
            return SIM.grade(task, session.finish("submitted")[2])

    stale = memorised(sim_task(0), tmp_path / "mutated")
    assert (stale.score, stale.measures["prior_obedience"]) == (0, 1)
    assert memorised(sim_task(0, base=True), tmp_path / "base").score == 1


def test_replay_notices_a_changed_snapshot(tmp_path):
    command = f"mkdir submission; echo 'fields: []' > submission/{SPEC}; ./target new a"
    run = tmp_path / "run"
    (episode,) = aer_json("run", sim_task(0).save(tmp_path), "--agent-cmd", command, "--out", run)["episodes"]
    assert [point["actions"] for point in episode["scores"]["curve"]] == [0, 1]
    assert aer("replay", run).returncode == 0
    (stored,) = run.glob("episodes/*/snapshots/*")
    stored.write_text("rules: []")
    done = aer("replay", run)
    assert (done.returncode, "snapshot" in done.stdout + done.stderr) == (1, True)
