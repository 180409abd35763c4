"""One test, so that the evals run once whichever worker takes it."""

import json
import sys
from pathlib import Path

import pytest
from guests import at_home, episodes, events, finished, says_in_turn
from providers import error, serve

from aerbench import InputError, analyse, replay
from aerbench.adapters.settings import stream_of
from aerbench.stats.tables.columns import Columns


def test_inspects_solvers_work_in_our_sandbox_and_its_logs_are_read(tmp_path):
    usual, outage = says_in_turn("./budget"), iter([error(503, "overloaded")])
    too_long = error(400, "This model's maximum context length is 8 tokens.", "context_length_exceeded")
    with serve(lambda ask: next(outage, too_long) if ask.body["model"] == "down" else usual(ask)) as server:
        variables = at_home(tmp_path, OWN_BASE_URL=f"{server.url}/v1")
        finished(
            sys.executable,
            Path(__file__).with_name("inspect_evals.py"),
            tmp_path,
            env=variables,
            cwd=tmp_path,
        )
    found = json.loads((tmp_path / "found.json").read_text())

    assert (found["sandbox"], found["read"], found["ran"]) == ([[None]], "ff00", [3, "a b /tmp/deep\nin"])
    assert found["errors"] == ["FileNotFoundError", "PermissionError", "SandboxTimeoutError"]
    assert [event["command"] for event in events(tmp_path / "reacted", "shell")] == ["./budget"]

    assert [event["kept"] for event in events(tmp_path / "serial", "model")] == [0, 0]
    assert episodes(tmp_path / "serial")[0]["spent"]["tokens"] == 440
    assert "only its own solver" in found["series by another"][0][0]

    (waited,) = episodes(tmp_path / "waited")
    assert waited["outcome"] == "context_overflow", "the wait after a 503 is longer than the budget"

    paired = analyse(tmp_path / "models")
    assert sorted(arm.arm for arm in paired.arms) == ["openai-api/own/one", "openai-api/own/two"]
    assert [comparison.tasks for comparison in paired.comparisons.values()] == [2]
    assert (len(episodes(tmp_path / "paired")), replay(tmp_path / "paired").ok) == (8, True)

    (faulty,) = analyse(tmp_path / "fault").arms
    assert (faulty.estimate.tasks, faulty.unscored) == (1, {"error": 1})

    (log,) = (tmp_path / "foreign").glob("2*.json")
    with pytest.raises(InputError, match=r"'match', 'includes'\. Choose one"):
        analyse(log)
    assert analyse(log, columns=Columns(score="match")).arms[0].estimate.mean == 0.5
    (tmp_path / "cut.eval").write_bytes(next((tmp_path / "fault").glob("*.eval")).read_bytes()[:500])
    with pytest.raises(InputError, match="can't be read as Inspect's log"):
        analyse(tmp_path / "cut.eval")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"levle": 1}, "unknown setting 'levle'"),
        ({"level": "high"}, "level can't be 'high'"),
        ({"tools": "T9"}, "tools can't be"),
    ],
)
def test_a_mistyped_setting_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        stream_of("sim", settings)


def test_families_that_inspect_split_at_their_commas_take_turns():
    with stream_of(
        "worlds", {"family": ["closed", "long"], "ahead": 0, "secret": 7, "max-actions": 5}
    ) as stream:
        assert [row["task"].split("-")[1] for row in stream.rows(3)] == ["closed", "long", "closed"]
