"""One scripted agent, and the clients through which it reaches a task."""

import json
import os
import pty
import re
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from bench import AER
from providers import Says, bash

from aerbench.core.ledger import read_ledger

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
WORLD = {"family": "closed", "level": 0}


def says_in_turn(*commands):
    """A script that goes by the conversation, so any number of episodes can share it."""

    def script(request):
        done = sum(message["role"] == "tool" for message in request.body["messages"])
        return bash(commands[done]) if done < len(commands) else Says("done")

    return script


def episodes(run):
    return [json.loads(path.read_text()) for path in sorted(Path(run).glob("episodes/*/episode.json"))]


def events(run, kind):
    ledgers = sorted(Path(run).glob("episodes/*/ledger.jsonl"))
    return [event for ledger in ledgers for event in read_ledger(ledger) if event["kind"] == kind]


def at_home(home, **more):
    """Variables that keep a framework's own files in the test's folder."""
    own = {"HOME": str(home), "XDG_DATA_HOME": str(home), "XDG_RUNTIME_DIR": str(home), "OWN_API_KEY": "none"}
    return {**os.environ, **own, **more}


def finished(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def inspect_eval(home, url, *args):
    options = ("--model", "openai-api/own/scripted", "--log-dir", home / "logs", "--display", "none")
    return finished(
        BIN / "inspect", "eval", *args, *options, env=at_home(home, OWN_BASE_URL=f"{url}/v1"), cwd=home
    )


def vf_eval(home, url, *args, **variables):
    """Gives the traces."""
    client = ("--client.base-url", f"{url}/v1", "--client.api-key-var", "OWN_API_KEY", "--model", "scripted")
    program = BIN.parent / "verifiers" / "bin" / "vf-eval"
    local = ("--no-push", "--no-rich", "--output-dir", home / "outputs")
    finished(program, "aerbench-taskset", *client, *local, *args, env=at_home(home, **variables), cwd=home)
    (stored,) = home.glob("outputs/*/traces.jsonl")
    return [trace for line in stored.read_text().splitlines() for trace in json.loads(line)["traces"]]


def with_mcp(args, talk):
    """`talk` is given a function that calls a tool, and the SDK's client."""
    import anyio
    from mcp import ClientSession, StdioServerParameters
    from mcp.client.stdio import stdio_client

    async def connect():
        server = StdioServerParameters(command=AER, args=["mcp", *map(str, args)], env=dict(os.environ))
        async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as client:
            await client.initialize()

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).content[0].text

            return await talk(call, client)

    return anyio.run(connect)


class Terminal:
    def __init__(self, descriptor, process):
        self.descriptor, self.process = descriptor, process

    def until(self, pattern):
        seen, deadline = b"", time.monotonic() + 120
        while not re.search(pattern.encode(), seen):
            assert select.select([self.descriptor], [], [], max(0, deadline - time.monotonic()))[0], seen
            try:
                seen += os.read(self.descriptor, 65536)
            except OSError:
                raise AssertionError(seen) from None
        return seen.decode().replace("\r\n", "\n")

    def press(self, keys):
        os.write(self.descriptor, keys.encode())

    def prompt(self):
        return self.until(r"actions\] \$ $")

    def type(self, text):
        *first, last = text.split("\n")
        for line in first:
            self.press(line + "\n")
            self.until(r"\n(\x1b\S+)?> $")
        self.press(last + "\n")
        return self.prompt()

    def hand_in(self, ending="The report is"):
        self.press(":finish\n")
        self.until(r"\[y/N\] ")
        self.press("y\n")
        return self.until(ending)


@contextmanager
def playing(*args, **variables):
    """`aer play` on a pseudo-terminal that is its controlling one, so that Ctrl-C is a signal."""
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", AER, "play", *map(str, args)]
    environment = {**os.environ, "TERM": "dumb", "COLUMNS": "400", **variables}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        try:
            yield Terminal(ours, process)
            process.wait(120)
        finally:
            process.kill()
            os.close(ours)
