"""One scripted agent meets one task by each way in, and nothing that is measured differs."""

import pytest
from bench import aer_json, rows
from guests import ROOT, episodes, events, inspect_eval, playing, says_in_turn, vf_eval, with_mcp
from providers import serve

from aerbench import replay
from aerbench.rl import TaskStream

SECRET = "every way in"
TASK = ("sim", "--level", 0, "--secret", SECRET)
COMMANDS = (
    "./target new first.sav && ./target show first.sav",
    f"cat > agent.py <<'END'\n{(ROOT / 'examples' / 'agent.py').read_text()}END",
    "python3 agent.py",
)


def by_run(home, url, out):
    aer_json("run", *TASK, "--agent", "shell", "--model", "openai/x", "--base-url", f"{url}/v1", "--out", out)


def by_rl(home, url, out):
    with TaskStream("sim", level=0, secret=SECRET, out=out) as stream:
        (row,), environment = stream.rows(1, split="test"), stream.environment()
        environment.reset(**row)
        for command in COMMANDS:
            environment.bash(command)
        return environment.get_reward()


def by_verifiers(home, url, out):
    taskset = {"source": "sim", "level": 0, "split": "test", "out": out, "settings": '{"ahead": 0}'}
    flags = [word for name, value in taskset.items() for word in (f"--env.taskset.{name}", value)]
    (trace,) = vf_eval(home, url, "-n", 1, *flags, AER_SECRET=SECRET)
    assert trace["metrics"]["representation"] == episodes(out)[0]["scores"]["scores"]["representation"]
    assert not [path for path in home.rglob("outputs/**/*") if path.is_file() and SECRET in path.read_text()]
    return trace["rewards"]["score"]["score"]


def by_inspect(home, url, out):
    inspect_eval(
        home,
        url,
        "aerbench/sim",
        "-T",
        "level=0",
        "-T",
        "count=1",
        "-T",
        f"secret={SECRET}",
        "-T",
        f"out={out}",
    )
    from aerbench import analyse

    return analyse(home / "logs").arms[0].estimate.mean


def by_mcp(home, url, out):
    async def talk(call, _):
        assert "./target" in await call("brief")
        for command in COMMANDS:
            await call("bash", command=command)
        await call("finish")

    with_mcp([*TASK, "--out", out], talk)


def by_play(home, url, out):
    with playing(*TASK, "--out", out) as terminal:
        terminal.prompt()
        for command in COMMANDS:
            terminal.type(command)
        terminal.hand_in()


def measured(way, home):
    out = home / "run"
    with serve(says_in_turn(*COMMANDS)) as server:
        reported = way(home, server.url, out)
    (episode,) = episodes(out)
    assert reported in (None, episode["scores"]["score"])
    return {
        "task": episode["task"],
        "outcome": episode["outcome"],
        "budget": events(out, "start")[0]["budget"],
        "commands": [event["command"] for event in events(out, "shell")],
        "actions": [(event["input"], event["output"]) for event in events(out, "action")],
        "score": episode["scores"]["score"],
        "scores": episode["scores"]["scores"],
    }


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    found = measured(by_run, tmp_path_factory.mktemp("reference"))
    assert 0 < found["score"] < 1
    assert len(found["actions"]) > 10
    return found


@pytest.mark.parametrize(
    ("way", "isolated"), [(by_rl, "1"), (by_verifiers, "1"), (by_inspect, "1"), (by_mcp, "0"), (by_play, "0")]
)
def test_the_actions_and_the_score_are_those_of_aer_run(reference, tmp_path, way, isolated):
    assert measured(way, tmp_path) == reference
    assert replay(tmp_path / "run").ok
    assert [(row["isolated"], row["sandbox"]) for row in rows(tmp_path / "run")] == [(isolated, "bubblewrap")]
