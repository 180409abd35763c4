import json
import shutil

import pytest
from bench import aer, aer_json
from guests import WORLD, says_in_turn
from providers import serve

import aerbench
from aerbench.adapters.datasets.transcripts import recorded
from aerbench.rl import TaskStream

SECRET = "an exported secret"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    out = tmp_path_factory.mktemp("made") / "run"
    with serve(says_in_turn(r"mkdir submission; printf '\xff' | tee submission/raw")) as server:
        aerbench.run(
            "syn-ledger", out=out, agent=["shell", "nothing"], model=server.spec("chat"), secret=SECRET
        )
    return out, server.requests[-1].body


def table(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_bytes().splitlines()]


def test_a_transcript_is_what_the_model_was_sent_and_nothing_private_is_written(made, tmp_path):
    run, last_request = made
    exported = aer_json("export", run, "--out", tmp_path)
    assert exported["rows"] == {"results.jsonl": 2, "tasks.jsonl": 1, "transcripts.jsonl": 1}
    (transcript,) = table(tmp_path, "transcripts")
    sent = [{**message, "content": message.get("content") or ""} for message in last_request["messages"]]
    assert transcript["messages"] == [*sent, {"role": "assistant", "content": "done"}]
    assert json.loads(transcript["tools"]) == last_request["tools"]
    (task,) = table(tmp_path, "tasks")
    assert ([file["path"] for file in task["public"]], task["private"]) == (["TASK.md"], None)
    assert [(row["arm"], row["instrument_check"], row["tokens"]) for row in table(tmp_path, "results")] == [
        ("shell", False, 220),
        ("nothing", True, None),
    ]
    assert not any(SECRET in path.read_text() for path in tmp_path.iterdir())


def test_a_revealed_run_is_whole_and_parquet_holds_the_same_rows(made, tmp_path):
    import pyarrow.parquet

    run = shutil.copytree(made[0], tmp_path / "run")
    aerbench.reveal(run)
    shutil.rmtree(run / "private")
    for kind in ("jsonl", "parquet"):
        aerbench.export(run, out=tmp_path / kind, format=kind)
    assert table(tmp_path / "jsonl", "runs")[0]["secret"] == SECRET
    assert "solution/answer.txt" in [
        file["path"] for file in table(tmp_path / "jsonl", "tasks")[0]["private"]
    ]
    files = {file["path"]: file for file in table(tmp_path / "jsonl", "episodes")[0]["files"]}
    assert (files["submission/raw"]["base64"], "ledger.jsonl" in files) == ("/w==", True)

    def filled(value):
        if isinstance(value, dict):
            return {name: filled(part) for name, part in value.items() if part is not None}
        return list(map(filled, value)) if isinstance(value, list) else value

    for name in ("runs", "tasks", "results", "transcripts", "episodes"):
        stored = pyarrow.parquet.read_table(tmp_path / "parquet" / f"{name}.parquet")
        assert filled(stored.to_pylist(maps_as_pydicts="strict")) == filled(table(tmp_path / "jsonl", name))


def test_a_rewritten_context_begins_another_part():
    def event(kept, *texts):
        *messages, reply = ({"role": "user", "text": text} for text in texts)
        return {"kind": "model", "kept": kept, "messages": messages, "reply": reply}

    parts = recorded([event(0, "a", "b", "c"), event(3, "d", "e"), event(1, "f", "g")])
    assert ["".join(message["content"] for message in part.messages) for part in parts] == ["abcde", "afg"]


def test_a_guests_commands_are_rebuilt_as_calls(tmp_path):
    (task,) = aerbench.generate("worlds", out=tmp_path / "tasks", **WORLD)
    with TaskStream(task, out=tmp_path / "run") as stream:
        environment = stream.environment()
        brief = environment.reset(**next(stream.rows(split="all")))
        environment.bash("echo hello")
        environment.finish()
    assert aerbench.export([tmp_path / "run", task], out=tmp_path / "out").rows["tasks.jsonl"] == 1
    (transcript,) = table(tmp_path / "out", "transcripts")
    assert transcript["rebuilt"]
    assert [message["content"] for message in transcript["messages"][1:]] == [
        brief,
        "",
        "[exit status 0]\nhello",
        "",
    ]
    assert transcript["messages"][-1]["tool_calls"][0]["function"]["name"] == "finish"


def test_bad_input_writes_nothing(made, tmp_path):
    run = shutil.copytree(made[0], tmp_path / "run")
    for ledger in run.glob("episodes/*/ledger.jsonl"):
        ledger.write_bytes(ledger.read_bytes().replace(b"done", b"DONE"))
    for args, message in {
        (run, "--out", tmp_path / "out"): "ledger was changed",
        (tmp_path / "missing", "--out", tmp_path / "out"): "not a folder",
        (made[0], "--out", run): "already holds",
    }.items():
        done = aer("export", *args)
        assert (done.returncode, message in done.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == [run]
