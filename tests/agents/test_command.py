from contextlib import closing
from types import SimpleNamespace

import pytest

from aerbench.agents.command import CommandAgent
from aerbench.core.budget import Budget, Meter
from aerbench.core.errors import AgentCrashed, AgentNotFound
from aerbench.core.evidence import Evidence
from aerbench.core.ledger import Ledger
from aerbench.core.sandbox import View
from aerbench.core.session import Session
from aerbench.sandbox import open_sandbox

SCRIPTS = {
    "agent.sh": b"#!/bin/bash\nabsent-tool\n",
    "nested.sh": b"#!/bin/bash\nbash -c absent-tool\n",
    "helped.sh": b"#!/bin/bash\npython3 absent.py\n",
    "strange": b"#!/usr/bin/env absent-interpreter\n",
    "broken": b"#!/absent/interpreter\n",
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    path = tmp_path_factory.mktemp("command") / "ledger.jsonl"
    with closing(Ledger(path)) as ledger, closing(open_sandbox(View(fixed=SCRIPTS))) as sandbox:
        sandbox.write({"plain": b"true"})
        yield Session(
            brief="",
            environment=SimpleNamespace(tools=()),
            workspace=sandbox,
            meter=Meter(Budget(seconds=600, tokens=1, cpu_seconds=600, actions=1)),
            evidence=Evidence(ledger),
            ledger=ledger,
        )


@pytest.mark.parametrize(
    "command",
    [
        "absent --flag",
        "X=1 exec ~/bin/absent",
        "cd /tmp && '/no such/agent'",
        "./plain",
        "./strange",
        "./broken",
        "bash absent.sh",
        "sh absent.sh",
        "sh -c absent",
        "env X=1 absent",
        "timeout 9 absent",
        "python3 absent.py",
    ],
)
def test_a_line_that_names_what_cant_be_started_isnt_found(session, command):
    with pytest.raises(AgentNotFound):
        CommandAgent(command).run(session)


@pytest.mark.parametrize(
    "command",
    ["./agent.sh", "sh agent.sh", "./agent.sh absent-tool", "./nested.sh", "./helped.sh", "exit 127"],
)
def test_an_agent_that_starts_and_then_misses_something_has_crashed(session, command):
    with pytest.raises(AgentCrashed, match="exited with"):
        CommandAgent(command).run(session)
