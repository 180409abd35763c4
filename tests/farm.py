"""A small world, and a model whose replies are given, for tests of runtimes."""

import json
import tempfile
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from played_worlds import Folder

from aerbench.agents.runtimes import Runtime, read_harness, shipped
from aerbench.core.budget import Budget, Meter
from aerbench.core.environment import Observation, Tool
from aerbench.core.evidence import Evidence
from aerbench.core.ledger import Ledger, read_ledger, to_json
from aerbench.core.model import Message, Reply, ToolCall, Usage
from aerbench.core.session import Session
from aerbench.core.yaml_form import Form

BRIEF = "Shear the {sheep} called ewe-77."
BUDGET = Budget(seconds=60, tokens=10**6, cpu_seconds=60, actions=20)
NEEDS_NAME = {"type": "object", "required": ["name"]}


@dataclass
class Farm:
    calls: list = field(default_factory=list)
    tools: tuple = (
        Tool("flock", "Lists the sheep.", {"type": "object"}, "reads"),
        Tool("pedigree", "Shows one sheep.", NEEDS_NAME, "reads"),
        Tool("shear", "Shears one sheep.", {"type": "object"}, "irreversible"),
        Tool("leave", "Ends the day.", {"type": "object"}, "finishes"),
    )

    def call(self, name, arguments):
        self.calls.append((name, arguments))
        if name == "flock":
            page = arguments.get("page", 1)
            sheep = [{"name": f"ewe-{n}", "wool": f"w{n}w"} for n in range(30 * page - 30, 30 * page)]
            return Observation(to_json({"rows": sheep, "next_page": page + 1 if page < 3 else None}))
        if arguments.get("name") == "ram":
            return Observation(b"the ram kicks \xff", status=1)
        return Observation(b'{"ok":true}')


def says(text="", *calls, **options):
    made = (ToolCall(str(n), name, given) for n, (name, given) in enumerate(calls))
    return Reply(Message("assistant", text, tuple(made)), Usage(100, 0, 10), **options)


def does(name, arguments="{}"):
    return says("", (name, arguments))


@dataclass
class Played:
    replies: list
    farm: Farm
    requests: list = field(default_factory=list)
    offered: list = field(default_factory=list)
    checkpoints: list = field(default_factory=list)

    def ask(self, messages, tools, **_):
        self.requests.append("\n".join(message.text for message in messages))
        self.offered.append([tool.name for tool in tools])
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return reply


def harness(text):
    return read_harness(Form(text.encode(), "h.yaml"))


def play(name, *replies, farm=None, folder=None, budget=BUDGET, context=None, restored=None):
    played = Played(list(replies), farm or Farm())
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "ledger.jsonl")
        with closing(Ledger(path)) as ledger:
            session = Session(
                brief=BRIEF,
                environment=played.farm,
                workspace=folder or Folder(),
                meter=Meter(budget),
                evidence=Evidence(ledger),
                ledger=ledger,
                model=played,
                keep=lambda state: played.checkpoints.append(json.loads(to_json(state()))),
                restored=restored,
            )
            Runtime(shipped(name) if isinstance(name, str) else name, context).run(session)
        played.spent, played.events = session.spent(), list(read_ledger(path))
    return played
