"""A shell, for a task that is handed in as files. One that a tool finishes gets none."""

import json
from collections.abc import Sequence

from pydantic import PositiveFloat

from aerbench.agents.runtimes.calls import Call, Outcome
from aerbench.agents.runtimes.module import Module, Proceed, Settings
from aerbench.agents.shell.bash import bash_tool, run_call
from aerbench.core.environment import Tool
from aerbench.core.model import ToolCall

_MOST_CHARACTERS = 20_000


class _Settings(Settings):
    command_seconds: PositiveFloat = 600


class Workspace(Module):
    settings_kind = _Settings
    settings: _Settings

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return tools if any(tool.effect == "finishes" for tool in tools) else [*tools, bash_tool()]

    def call(self, call: Call, proceed: Proceed) -> Outcome:
        if call.tool != bash_tool():
            return proceed(call)
        written = ToolCall("", call.tool.name, json.dumps(call.arguments))
        seconds = self.settings.command_seconds
        return Outcome(call, run_call(self.session, written, seconds=seconds, characters=_MOST_CHARACTERS))
