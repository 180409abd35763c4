from dataclasses import replace

import pytest
from bench import SIM, aer_json, made_task, quickly_graded, rows, sim_task

from aerbench.core.budget import BudgetChange
from aerbench.core.files import into, under
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Job
from aerbench.lab.seat import open_seat
from aerbench.lab.study import Arm
from aerbench.suites import SUITES


def graded(job, session):
    return SUITES[job.task.card.suite].grade(job.staged, session.finish("submitted")[2])


@pytest.mark.parametrize(("reset", "kept"), [("nothing", 0), ("notes", 8192 - len("notes.md"))])
def test_a_reset_comes_half_way_and_keeps_only_the_notes_and_the_numbers(reset, kept, tmp_path):
    job = Job(quickly_graded(sim_task(0)), Arm("test", reset=reset, budget=BudgetChange(actions=6)))
    with open_seat(job, tmp_path) as seat, seat.session() as session:
        session.write({"carry/notes.md": b"x" * 9000, **into("submission", job.task.solution)})
        assert session.shell("./target new a; ./target show a; ./target; ./target new b").status == 125
        seat.move_on(session, "submitted")
    # As after a kill.
    with open_seat(job, tmp_path) as seat, seat.session() as session:
        assert "After the reset" in session.brief
        assert len(session.carry().get("notes.md", b"")) == kept
        assert session.shell("ls a submission; ./evidence").stdout == b""
        assert session.shell("./evidence 2").stdout.startswith(b"2: target show a")
        session.shell("./target new a; cp a copy; ./target show copy; ./target month a rest")
        assert session.shell("./evidence").stdout.startswith(b"4: target new a")
        measures = graded(job, session).measures
    assert measures["finds_before_reset"] > 0
    assert (measures["continuity"], measures["repeated_actions"]) == (0, 2)


def test_continuity_in_a_clone_is_counted_on_behaviours(tmp_path):
    job = Job(made_task("clone", 0), Arm("test", reset="summary"))
    with open_seat(job, tmp_path) as seat:
        with seat.session() as session:
            session.write(into("submission", job.task.solution))
            seat.move_on(session, "submitted")
        with seat.session() as session:
            session.write(into("submission", job.task.solution))
            assert graded(job, session).measures["continuity"] == 1


def test_notes_spare_the_investigator_from_repeating_itself_and_its_citations_hold(tmp_path):
    forgetful, noting = (
        run_episode(Job(quickly_graded(sim_task(0)), Arm("i", "investigator", reset=reset)), tmp_path / reset)
        for reset in ("nothing", "notes")
        if not (tmp_path / reset).mkdir()
    )
    assert forgetful.scores.measures["repeated_actions"] == noting.spent.actions > 0
    assert noting.scores.measures["repeated_actions"] == 0
    assert forgetful.scores.scores["falsification"] == noting.scores.scores["falsification"] > 0.5


def test_transfer_sets_another_task_first_and_finds_the_skill_that_holds_its_answer(tmp_path):
    job = Job(quickly_graded(sim_task(1)), Arm("test", transfer="skills", budget=BudgetChange(actions=4)))
    first = SIM.world(replace(job.task, private=under("practice", job.staged.private)))
    places = [
        "\n".join(f"{field.name} is at {field.offset:#x}" for field in world.variables).encode()
        for world in (first, SIM.world(job.task), SIM.family.base(job.task.card.settings))
    ]
    skills = dict(zip(("stale", "true", "manual", "method"), [*places, b"Add 10 to a byte."], strict=True))
    with open_seat(job, tmp_path) as seat:
        with seat.session() as session:
            session.write(into("carry", skills))
            practice = session.shell(
                "./target new a >&2; od a; for i in 1 2; do ./target show samples/*3*; done"
            )
            assert practice.status == 0
            seat.move_on(session, "submitted")
        with seat.session() as session:
            assert (session.carry(), session.meter.left("actions")) == (skills, 4)
            assert session.shell("./target new a >&2; od a").stdout not in practice.stdout
            session.write(into("submission", job.task.solution))
            scores = graded(job, session)
    wanted = {"first_actions": 3, "second_actions": 1, "tokens_saving": None, "stale_skills": 0.25}
    assert wanted.items() <= scores.measures.items()
    assert scores.measures["actions_saving"] == pytest.approx(2 / 3, abs=0.001)
    assert (scores.solved, scores.scores["efficiency"]) == (True, 0.75)


def test_a_transfer_run_replays_and_is_revealed(tmp_path):
    words = (
        "--level",
        0,
        "--secret",
        "s",
        "--agent-cmd",
        "./target new a",
        "--transfer",
        "nothing",
        "--noise",
    )
    aer_json("run", "sim", *words, "--out", tmp_path)
    assert rows(tmp_path)[0]["actions"] == "2"
    aer_json("reveal", tmp_path)
    assert aer_json("replay", tmp_path)["ok"]


def test_an_agent_that_is_cut_off_at_half_time_goes_on_and_is_not_out_of_budget(tmp_path):
    line = "grep -q 'After the reset' TASK.md || sleep 60"
    episode = run_episode(
        Job(sim_task(0), Arm("t", command=line, reset="notes", budget=BudgetChange(seconds=3))), tmp_path
    )
    assert (episode.outcome, episode.spent.seconds >= 1.5) == ("gave_up", True)


def test_an_agent_with_no_actions_left_may_still_write_up_after_a_reset(tmp_path):
    arm = Arm("test", agent="random", reset="notes", budget=BudgetChange(actions=0))
    run_episode(Job(quickly_graded(sim_task(0)), arm), tmp_path)
    assert any((tmp_path / "submission").iterdir())
