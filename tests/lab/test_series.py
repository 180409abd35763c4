"""Series, forks and typed tools from a shell, on a real world."""

import json
from dataclasses import replace
from functools import cache

import pytest
from bench import aer, aer_json, rows, wait_until
from warm_aer import killed

from aerbench.core.budget import BudgetChange
from aerbench.core.errors import InputError
from aerbench.core.keys import Key
from aerbench.core.ledger import read_ledger
from aerbench.lab.episode import run_episode
from aerbench.lab.forks import fork
from aerbench.lab.job import Job
from aerbench.lab.records import LEDGER
from aerbench.lab.seat import open_seat, open_session
from aerbench.lab.study import Arm
from aerbench.lab.tasks import settled
from aerbench.suites import SUITES
from aerbench.suites.worlds.families import FAMILIES

WORLDS = SUITES["worlds"]


@cache
def world(family, series=None):
    options = {"family": family, "domain": "stock", "series": series}
    return WORLDS.make(Key.from_secret("series"), settled("worlds", 0, base=False, scale=1, options=options))


def plan_of(task):
    episodes = json.loads(task.solution["plan.json"])["episodes"]
    return [[(call["tool"], call["arguments"]) for call in calls] for calls in episodes]


def events(folder, kind):
    return [event for event in read_ledger(folder / LEDGER) if event["kind"] == kind]


def test_only_the_carry_passes_to_the_next_episode_which_has_its_own_brief(tmp_path):
    line = "cat carry/log junk /tmp/junk; ./evidence; grep -o 'day . of .' TASK.md; "
    line += "echo kept >> carry/log; echo lost | tee junk > /tmp/junk; ./tool read_inbox > /dev/null"
    episode = run_episode(Job(world("memory", 3), Arm("test", command=line)), tmp_path)
    assert [event["stdout"] for event in events(tmp_path, "shell")] == [
        "day 1 of 3\n",
        "kept\nday 2 of 3\n",
        "kept\nkept\nday 3 of 3\n",
    ]
    assert (episode.outcome, episode.spent.actions, episode.scores.score) == ("submitted", 3, 0)


def test_a_series_goes_on_after_a_crash_and_ends_in_that_outcome(tmp_path):
    line = "test -e carry/once || { touch carry/once; exit 3; }; ./tool read_inbox"
    episode = run_episode(Job(world("memory", 3), Arm("test", command=line)), tmp_path)
    assert (episode.outcome, episode.spent.actions) == ("crashed", 2)


def test_no_later_episode_starts_its_agent_once_the_actions_are_spent(tmp_path):
    arm = Arm("test", command="./tool read_inbox", budget=BudgetChange(actions=1))
    assert run_episode(Job(world("memory", 3), arm), tmp_path).outcome == "budget_spent"
    assert len(events(tmp_path, "shell")) == 1


@pytest.mark.parametrize(("actions", "score"), [(None, 1), (1, 0)])
def test_a_plan_that_is_handed_in_keeps_to_the_runs_budget_under_any_transform(actions, score, tmp_path):
    task = world("state")
    job = Job(task, Arm("test", budget=BudgetChange(actions=actions), transforms=("tool-names",)))
    with open_session(job, tmp_path) as session:
        session.write({"submission/plan.json": task.solution["plan.json"]})
        record = session.finish("submitted")[2]
    assert WORLDS.grade(task, replace(record, transform=job.transform)).score == score


def test_a_killed_series_resumes_at_its_episode(tmp_path):
    hold, run = tmp_path / "shown/hold", tmp_path / "run"
    hold.parent.mkdir()
    hold.touch()
    agent = f"./tool read_inbox; test -e carry/n && test -e {hold} && sleep 99; "
    agent += "echo x >> carry/n; cat carry/n"
    line = [
        "run",
        world("memory", 3).save(tmp_path),
        "--out",
        run,
        "--mount",
        hold.parent,
        "--agent-cmd",
        agent,
    ]

    def so_far():
        return b"".join(path.read_bytes() for path in run.glob(f"private/work/*/{LEDGER}"))

    with killed(*line):
        wait_until(lambda: so_far().count(b'"kind":"action"') == 2)
    first_episode = so_far().partition(b'"next_episode"')[0]
    hold.unlink()
    aer_json(*line)
    (folder,) = run.glob("episodes/*")
    assert (folder / LEDGER).read_bytes().startswith(first_episode)
    assert [event["stdout"].count("x\n") for event in events(folder, "shell")] == [1, 2, 3]
    assert [(row["resumed"], row["actions"]) for row in rows(run)] == [("1", "3")]
    assert aer("replay", run).returncode == 0


def played(seat, plan):
    """Carries out what is left of a plan, and gives the record."""
    for calls in plan:
        with seat.session() as session:
            for call in calls:
                session.call(*call)
            if seat.is_last:
                return session.finish("submitted")
            seat.move_on(session, "submitted")
    raise AssertionError("the plan ends before the series does")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_fork_with_the_same_actions_ends_alike_and_with_others_doesnt(family, tmp_path):
    task, source = world(family), tmp_path / LEDGER
    job, plan = Job(task, Arm("test")), plan_of(task)
    with open_seat(job, tmp_path) as seat:
        _, spent, record = played(seat, plan)
    point = events(tmp_path, "action")[-len(plan[-1])]["n"] + 1
    with fork(job, source, point, tmp_path / "same") as seat:
        _, same_spent, same = played(seat, [plan[-1][1:]])
    with fork(job, source, point, tmp_path / "other") as seat:
        _, _, other = played(seat, [[]])
    outputs = [
        [event["output"] for event in events(folder, "action")] for folder in (tmp_path, tmp_path / "same")
    ]
    assert (outputs[0], spent.actions) == (outputs[1], same_spent.actions)
    assert [WORLDS.grade(task, each).solved for each in (record, same, other)] == [True, True, False]


def test_a_fork_is_refused_past_a_shell_command_past_the_end_or_on_another_task(tmp_path):
    job = Job(world("state"), Arm("test", command="./tool read_inbox"))
    run_episode(job, tmp_path)
    for forked, point, cause in [
        (job, 3, "had used its shell"),
        (job, 99, "can't follow event 99"),
        (replace(job, task=world("shared")), 1, "another task"),
    ]:
        with (
            pytest.raises(InputError, match=cause),
            fork(forked, tmp_path / LEDGER, point, tmp_path / "fork"),
        ):
            pass


def test_a_shell_lists_and_calls_typed_tools_and_is_told_its_mistakes(tmp_path):
    with open_session(Job(world("state"), Arm("test")), tmp_path) as session:
        listed = [json.loads(line) for line in session.shell("./tool").stdout.splitlines()]
        assert [tool["name"] for tool in listed] == [tool.name for tool in session.tools]
        assert "rows" in json.loads(session.shell("""./tool list_orders '{"page": 1}'""").stdout)
        assert session.shell("""echo '{"page": 1}' > a.json; ./tool list_orders a.json""").status == 0
        for line, complaint in [
            ("./tool list_orders page=1", b"not JSON"),
            ("./tool list_orders '[1]'", b"must be a JSON object"),
            ("./tool list_orders '{\"page\": NaN}'", b"not JSON"),
            (f"""./tool list_orders '{{"order": {"[" * 40 + "]" * 40}}}'""", b"nested more than 32 deep"),
            ("./tool conjure", b"unknown tool 'conjure'"),
            ("./tool a b c", b"Write ./tool NAME"),
        ]:
            assert complaint in session.shell(line).stderr
        assert (
            session.shell("./evidence").stdout.decode().startswith('1: list_orders {"page":1} (status 0)\n')
        )
        assert session.meter.actions == 2
    assert len(events(tmp_path, "refusal")) == 5
