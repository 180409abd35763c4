import json
import shutil

import pytest
from bench import aer, aer_json, sim_task

from aerbench.api.exporting import export
from aerbench.api.replaying import replay
from aerbench.core.errors import InputError
from aerbench.core.files import read_tree
from aerbench.core.ledger import Ledger, read_ledger

AGENT = """for n in 1 2 3 4 5 6 7 8; do ./target new a.sav; done
mkdir submission; echo 'fields: []' > submission/semantic_spec.yaml"""
LINE = ["run", "sim", "--level", 0, "--agent-cmd", AGENT]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    aer_json(*LINE, "--out", folder)
    return folder


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder, task = tmp_path_factory.mktemp("compared"), sim_task(0).save(tmp_path_factory.mktemp("tasks"))
    aer_json("run", task, "--agent", "nothing", "--agent-cmd", "true", "--out", folder)
    assert replay(folder).ok
    return folder


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


def changed(run, pattern, old, new):
    (path,) = run.glob(pattern)
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new, 1))


def test_a_run_replays_until_one_byte_of_its_ledger_changes(run):
    assert aer_json("replay", run) == {
        "ok": True,
        "episodes": 1,
        "unscored": 0,
        "not_run": 0,
        "difference": None,
    }
    changed(run, "episodes/*/ledger.jsonl", b'"evidence":7,', b'"evidence":8,')
    done = aer("replay", run)
    assert done.returncode == 1
    assert "the hash doesn't match" in done.stdout


@pytest.mark.parametrize(
    ("pattern", "old", "new", "message"),
    [
        ("episodes/*/submission/semantic_spec.yaml", b"fields", b"Fields", "not what was handed in"),
        ("episodes/*/episode.json", b'"solved": false', b'"solved": true', "grading it again"),
        ("episodes/*/episode.json", b'"actions": 8', b'"actions": 6', "costs"),
        ("results.csv", b"command", b"commend", "doesn't match the episodes"),
    ],
)
def test_a_change_to_anything_that_was_recorded_is_found(run, pattern, old, new, message):
    changed(run, pattern, old, new)
    assert message in replay(run).difference


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"no measurable difference", b"better"),
        (b'"difference": 0.0', b'"difference": 0.01'),
        (b'"decided_early": false', b'"decided_early": true'),
        (b"{", b""),
    ],
)
def test_a_verdict_that_the_episodes_dont_give_is_found(compared, tmp_path, old, new):
    run = shutil.copytree(compared, tmp_path / "run")
    changed(run, "verdicts.json", old, new)
    assert "verdicts.json doesn't match the episodes" in replay(run).difference


@pytest.mark.parametrize(
    ("forged", "message"), [("output", "now gives another result"), ("seconds", "written anew")]
)
def test_a_ledger_that_was_forged_with_a_whole_chain_is_found(run, forged, message):
    (path,) = run.glob("episodes/*/ledger.jsonl")
    events = list(read_ledger(path))
    action = next(event for event in events if event["kind"] == "action")
    action[forged] = action["output"] | {"stdout": "forged"} if forged == "output" else 99
    rewrite(path, events)
    assert message in replay(run).difference


def rewrite(path, events):
    path.unlink()
    ledger = Ledger(path)
    for event in events:
        ledger.append(event["kind"], {name: value for name, value in event.items() if name != "hash"})


def test_a_forged_ledger_of_the_wrong_shape_gets_a_message_from_replay_and_export(run, tmp_path):
    (path,) = run.glob("episodes/*/ledger.jsonl")
    start, *rest = events = list(read_ledger(path))
    for forged, message in (
        (events[:-1], "cut short"),
        ([start | {"surfaces": {"sections": 7}}, *rest], "no transform gives"),
        ([start | {"conditions": {"odd": True}}, *rest], "unknown condition"),
        (rest, "line 1: this event is out of its place"),
        ([start, rest[0] | {"output": {"status": 0}}, *rest[1:]], "line 2: `output.stdout`"),
    ):
        rewrite(path, forged)
        assert message in replay(run).difference
    with pytest.raises(InputError, match="line 2"):
        export(run, out=tmp_path / "out")


def test_revealing_closes_a_run_and_lets_anybody_make_and_grade_it_again(run, tmp_path):
    assert not list(run.rglob("explanations"))
    secret = aer_json("reveal", run)["secret"]
    (explanation,) = run.glob("revealed/explanations/*.json")
    assert (run / "episodes" / explanation.stem).is_dir()
    assert {claim["right"] for claim in json.loads(explanation.read_text())["claims"]} == {False}
    assert "was revealed, which closed it" in aer(*LINE, "--out", run).stderr
    shutil.rmtree(run / "private")
    assert replay(run).ok
    aer_json(
        "run", "sim", "--level", 0, "--agent", "nothing", "--secret", secret, "--out", tmp_path / "spent"
    )
    assert read_tree(tmp_path / "spent/private/tasks") == read_tree(run / "revealed/tasks")
    assert json.loads((tmp_path / "spent/run.json").read_text())["secret_spent"]


def test_a_run_that_was_cut_short_replays_once_it_is_revealed(compared, tmp_path):
    run = shutil.copytree(compared, tmp_path / "run")
    never_run, graded = run.glob("episodes/*")
    shutil.rmtree(never_run)
    graded.rename(run / "private/work" / graded.name)
    assert "add --unfinished" in aer("reveal", run).stderr
    assert not (run / "revealed").exists()
    printed = aer("reveal", run, "--unfinished").stdout
    assert "without a score for 1 of the study's episodes" in printed
    assert "The report now holds the answers" in printed
    found = replay(run)
    assert (found.ok, found.episodes, found.not_run) == (True, 1, 1)
    changed(run, "results.csv", b"gave_up", b"crashed")
    assert "`aer reveal` on the original run writes it again" in replay(run).difference


def test_a_secret_that_the_run_didnt_commit_to_isnt_revealed(run):
    (run / "private/secret").write_text("another")
    assert aer("reveal", run).returncode == 2
    assert not (run / "revealed").exists()
