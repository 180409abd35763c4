import json
import subprocess

from bench import AER, QUICK_SUITE, aer, aer_json, made_task, wait_until
from guests import episodes, events, with_mcp


def call_of(number, tool, **arguments):
    return {
        "jsonrpc": "2.0",
        "id": number,
        "method": "tools/call",
        "params": {"name": tool, "arguments": arguments},
    }


def opened_with(tool, **arguments):
    opening = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    return (
        {"id": 1, "method": "initialize", "params": opening},
        {"method": "notifications/initialized"},
        call_of(2, tool, **arguments),
    )


def send(server, *messages):
    for message in messages:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        assert "id" not in message or "result" in json.loads(server.stdout.readline())


def test_a_client_that_leaves_without_finishing_is_graded_and_marked(tmp_path):
    async def talk(call, client):
        assert [tool.name for tool in (await client.list_tools()).tools] == ["brief", "bash", "finish"]
        assert not list(tmp_path.glob("private/work/*/ledger.jsonl"))
        assert (await client.call_tool("shell", {})).is_error
        assert (await call("bash", command=3)).startswith("Not run")
        await call("bash", command="truncate -s 201M too-large-for-a-checkpoint")
        assert "exit status 0" in await call("bash", command="mkdir submission; echo a > submission/a")

    with_mcp([*QUICK_SUITE, "--out", tmp_path, "--name", "mine"], talk)
    wait_until((tmp_path / "report.html").exists)
    (episode,) = episodes(tmp_path)
    assert (episode["arm"], episode["outcome"], episode["isolated"]) == ("mine", "submitted", False)
    assert episode["spent"]["tokens"] is None
    assert "<b>not isolated</b>" in (tmp_path / "report.html").read_text()


def test_a_killed_server_loses_nothing(tmp_path):
    args = ["mcp", *map(str, QUICK_SUITE), "--out", str(tmp_path)]
    assert "no episode under way" in aer(*args, "--finish").stderr
    with subprocess.Popen([AER, *args], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        send(server, *opened_with("bash", command="mkdir submission; ls >submission/a"))
        server.kill()
    assert aer_json(*args, "--finish")["episode"]["outcome"] == "submitted"
    assert list(events(tmp_path, "end")[0]["submission"]) == ["a"]
    assert "every episode" in aer(*args).stderr


def test_a_client_that_leaves_during_its_grading_leaves_one_whole_episode(tmp_path):
    task = made_task("archive", 0)
    run = tmp_path / "run"
    args = ["mcp", task.save(tmp_path), "--out", run]
    lines = (
        f"echo {data.hex().upper()} | basenc -d --base16 | install -D /dev/stdin submission/{name}"
        for name, data in task.solution.items()
    )
    with subprocess.Popen([AER, *args], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        send(server, *opened_with("bash", command="; ".join(lines)))
        print(json.dumps(call_of(3, "finish")), file=server.stdin, flush=True)
        wait_until(lambda: list(run.glob("private/work/*/submission")) or episodes(run))
        server.stdin.close()
        assert server.wait() == 0
    assert [(each["resumed"], each["scores"]["solved"]) for each in episodes(run)] == [(False, True)]
