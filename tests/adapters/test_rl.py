import inspect
import json
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from unittest.mock import Mock

import pytest
from bench import aer_json, rows, wait_until
from guests import WORLD, episodes

import aerbench
from aerbench import BenchError, BudgetChange, Conditions, InputError
from aerbench.adapters import preparing
from aerbench.core.keys import Key
from aerbench.lab.audit.material import sample_documents
from aerbench.rl import Environment, TaskStream
from aerbench.suites import SUITES
from aerbench.suites.questions.desk import Desk


@pytest.fixture(scope="module")
def questions():
    with TaskStream("syn-ledger", secret="rl", ahead=2, jobs=1) as stream:
        yield stream


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("tasks")
    aerbench.generate("worlds", out=out, count=12, secret="rl", **WORLD)
    return out


def answer(environment, stream, row):
    truth = stream.job(row).task.solution["answer.txt"].decode()
    environment.bash(f"mkdir submission; echo {truth} > submission/answer.txt")


def test_a_trainer_finds_two_tools():
    methods = [name for name, _ in inspect.getmembers(Environment, inspect.isfunction) if name[0] != "_"]
    assert methods == ["bash", "finish", "get_reward", "reset"]


def test_an_instance_is_reused_and_the_row_decides_the_task(questions):
    first, second = questions.rows(2)
    environment = questions.environment()
    brief = environment.reset(**first, another_column=1)
    answer(environment, questions, first)
    assert environment.episode is None
    assert environment.scores["correct"] == environment.get_reward() == environment.get_reward() == 1
    assert "over" in environment.bash("ls")

    assert environment.reset(**second) != brief
    assert environment.reset(**first) == brief
    assert "No such file" in environment.bash("ls submission")
    assert (environment.get_reward(), environment.episode.outcome) == (0, "gave_up")


def test_the_rollouts_of_a_group_share_a_task_and_nothing_else(questions):
    group = list(questions.rows(1, group=3))
    environments = [questions.environment() for _ in group]
    assert len({each.reset(**row) for each, row in zip(environments, group, strict=True)}) == 1
    answer(environments[1], questions, group[1])
    assert [each.get_reward() for each in environments] == [0, 1, 0]
    assert len({each.episode.trial for each in environments}) == 3


def test_held_out_episodes_are_an_arm_of_their_own(tmp_path):
    with TaskStream("syn-ledger", out=tmp_path, ahead=0) as stream:
        environment = stream.environment()
        for row in (*stream.rows(2), *stream.rows(1, split="test")):
            environment.reset(**row)
            environment.get_reward()
    assert {arm.arm: arm.estimate.tasks for arm in aerbench.analyse(tmp_path).arms} == {
        "rl train": 2,
        "rl test": 1,
    }
    with pytest.raises(InputError, match="the stream is closed"):
        environment.reset(**row)


def test_a_dropped_rollout_leaves_nothing_and_isnt_missed(folder, tmp_path):
    with TaskStream(folder, out=tmp_path, ahead=0) as stream:
        environment = stream.environment()
        for row in stream.rows(2, group=2):
            environment.reset(**row)
            environment.bash("true")
        environment.get_reward()
    assert [*tmp_path.glob("private/work/*"), *tmp_path.glob("private/begun/*")] == []
    assert (aerbench.replay(tmp_path).not_run, aerbench.reveal(tmp_path).without_score) == (0, 0)


def test_a_question_keeps_its_split_when_the_corpus_changes(tmp_path):
    options, parts = sample_documents(tmp_path, Key.from_secret("rl").stream("documents")), []
    for name in ("one", "two"):
        (tmp_path / f"corpus/{name}.txt").write_text(name)
        with TaskStream("documents", ahead=0, **options) as stream:
            parts.append([stream.job(row).brief(0) for row in stream.rows(stream.size("test"), split="test")])
    assert parts[0] == parts[1]


def test_a_fault_of_the_bench_is_an_error_even_where_the_trainer_swallows_it(tmp_path, monkeypatch):
    with TaskStream("syn-ledger", out=tmp_path, ahead=0) as stream:
        (row,), environment = stream.rows(1), stream.environment()
        environment.reset(**row)
        answer(environment, stream, row)
        tool = json.loads(environment.bash("./tool | head -1").splitlines()[1])["name"]
        monkeypatch.setattr(Desk, "call", lambda *_: {}["a truth"])
        with pytest.raises(BenchError, match="KeyError") as told:
            environment.bash(f"./tool {tool}")
        assert "a truth" not in str(told.value)
        monkeypatch.undo()
        for call in (environment.get_reward, lambda: environment.bash("ls")):
            with pytest.raises(BenchError, match="has no score"):
                call()
    assert [(row["outcome"], row["score"]) for row in rows(tmp_path)] == [("bench_error", "")]


def test_a_failing_grader_is_an_error(questions, monkeypatch):
    environment = questions.environment()
    environment.reset(**next(questions.rows()))
    monkeypatch.setattr(SUITES["syn-ledger"], "grade", lambda *_, **__: 1 / 0)
    with pytest.raises(BenchError):
        environment.get_reward()


def test_a_broken_call_is_told_to_the_model(questions):
    environment = questions.environment()
    with pytest.raises(InputError, match="reset"):
        environment.bash("ls")
    environment.reset(**next(questions.rows()))
    assert all(environment.bash(command).startswith("Not run") for command in (None, 7, "a\0b", "\ud800"))
    assert environment.get_reward() == 0


def test_the_clock_runs_only_during_calls(folder):
    with TaskStream(folder, budget=BudgetChange(seconds=30), ahead=0) as stream:
        environment = stream.environment()
        environment.reset(**next(stream.rows()))
        meter = environment._seated()._sitting.session.meter
        environment.bash("sleep 0.05")
        before = meter.seconds
        time.sleep(0.01)
        assert meter.seconds == before >= 0.05
        meter.excuse(-30)
        assert "30 seconds of wall time is spent" in environment.bash("ls")
        assert (environment.get_reward(), environment.episode.outcome) == (0, "budget_spent")


def test_training_never_meets_a_test_task_nor_one_of_aer_run(folder):
    with TaskStream("worlds", secret="rl", ahead=0, **WORLD) as stream:
        train, test = ([row["task"] for row in stream.rows(1000, split=split)] for split in ("train", "test"))
        assert list(next(stream.rows())) == ["prompt", "task", "split", "index", "level"]
    assert len({*train, *test}) == 2000
    assert set(test[:12]) == {path.name for path in folder.iterdir()}


def test_a_collection_is_divided_alike_whatever_the_secret_and_starts_again(folder):
    parts = []
    for secret in ("one", "two"):
        with TaskStream(folder, secret=secret, ahead=0) as stream:
            parts.append(
                [{row["task"] for row in stream.rows(30, split=split)} for split in ("train", "test")]
            )
    assert parts[0] == parts[1]
    train, test = parts[0]
    assert (len(train | test), train & test) == (12, set())
    with (
        TaskStream(folder / min(train), ahead=0) as stream,
        pytest.raises(InputError, match="the split `all`"),
    ):
        stream.rows(split="test")


def test_levels_follow_the_schedule():
    with TaskStream("vm", level={0: 0, 2: 1, 3: 4}, ahead=0) as stream:
        assert [row["task"][:5] for row in islice(stream.rows(), 5)] == [
            "vm-l0",
            "vm-l0",
            "vm-l1",
            "vm-l4",
            "vm-l4",
        ]
        assert [row["level"] for row in stream.rows(2, split="test")] == [4, 4]
        assert [(row["index"], row["level"]) for row in stream.rows(1, start=10**9, level=2)] == [(10**9, 2)]


def test_tasks_are_made_ahead_and_few_are_held():
    with TaskStream("syn-ledger", ahead=2, jobs=1) as stream:
        held = stream._preparer._tasks
        some = list(stream.rows(30))
        wait_until(lambda: len(held) == 2 and all(future.done() for future in held.values()))
        assert [stream.job(row).task.card.id for row in some] == [row["task"] for row in some]
        assert len(held) <= 12

        (process,) = stream._preparer._processes
        os.kill(process.pid, signal.SIGKILL)
        process.wait()
        assert stream.job(some[0]).task.card.id == some[0]["task"]
    assert all(process.returncode is not None for process in stream._preparer._processes)


def test_a_maker_that_dies_is_an_error(monkeypatch):
    monkeypatch.setattr(preparing.sys, "executable", shutil.which("false"))
    with TaskStream("syn-ledger", ahead=0) as stream, pytest.raises(BenchError, match="ended with 1"):
        stream.environment().reset(**next(stream.rows()))


def test_a_row_of_another_stream_is_refused(questions):
    with TaskStream("syn-ledger", ahead=0) as other, pytest.raises(InputError, match="another stream"):
        questions.environment().reset(**next(other.rows()))
    with pytest.raises(InputError, match=r"stream\.rows"):
        questions.environment().reset(prompt="")


def test_the_processes_of_one_trainer_must_share_a_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(InputError, match="AER_SECRET"):
        TaskStream("sim")
    with TaskStream("sim", out=tmp_path, ahead=0) as one, TaskStream("sim", out=tmp_path, ahead=0) as two:
        assert next(one.rows()) == next(two.rows())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"level": 9}, "no level 9"),
        ({"level": {5: 1}}, "beginning with 0"),
        ({"level": [0, 1]}, "level can't be"),
        ({"budget": 5}, "unknown budget"),
        ({"secret": " "}, "empty"),
        ({"famly": "x"}, "famly"),
        ({"conditions": Conditions(tools="T0")}, "no shell"),
        ({"transform": "nonsense"}, "unknown transform"),
        ({"budget": "huge"}, "unknown budget"),
        ({"jobs": 0}, "jobs"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(InputError, match=message):
        TaskStream("sim", **settings)


def test_a_condition_of_the_wrong_type_is_refused():
    with pytest.raises(InputError, match=r"noise can't be 0\.2"):
        Conditions(noise=0.2)


def test_a_graders_own_error_is_the_one_that_is_raised(questions, monkeypatch):
    monkeypatch.setattr(SUITES["syn-ledger"], "grade", Mock(side_effect=InputError("its key is missing")))
    environment = questions.environment()
    environment.reset(**next(questions.rows()))
    for call in (environment.finish, environment.get_reward):
        with pytest.raises(aerbench.AerError, match="its key is missing"):
            call()


def test_a_series_goes_on_at_finish_and_passes_its_carry(tmp_path):
    with TaskStream("worlds", family="memory", level=0, series=3, out=tmp_path, ahead=0) as stream:
        environment = stream.environment()
        environment.reset(**next(stream.rows()))
        environment.bash("echo kept > carry/note; echo lost > note")
        assert "The next begins now" in environment.finish()
        assert environment.bash("cat carry/note note 2>&-").splitlines()[1:-1] == ["kept"]
        assert environment.get_reward() == 0
    assert aerbench.replay(tmp_path).ok


def test_streams_that_share_a_folder_make_one_run_and_reveal_no_secret(folder, tmp_path):
    def roll_out(stream):
        environment = stream.environment()
        for row in stream.rows(2, group=2):
            environment.reset(**row)
            environment.get_reward()

    out = tmp_path / "run"
    with TaskStream(folder, out=out) as one, TaskStream(folder, out=out) as two, ThreadPoolExecutor() as pool:
        list(pool.map(roll_out, (one, two)))
    assert sorted(episode["trial"] for episode in episodes(out)) == [0, 0, 1, 1, 2, 2, 3, 3]
    assert aer_json("stats", out)["tasks"] == 2
    assert aer_json("replay", out) == {
        "ok": True,
        "episodes": 8,
        "unscored": 0,
        "not_run": 0,
        "difference": None,
    }
    with (
        TaskStream(folder, out=out, budget="mini") as other,
        pytest.raises(InputError, match="different run"),
    ):
        roll_out(other)
    assert aerbench.reveal(out).secret is None
    for taken in (out, folder):
        with pytest.raises(InputError, match="holds something else"):
            TaskStream(folder, out=taken)
