"""A call of a tool and its outcome, and how each is written as text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.agents.talking.showing import escaped
from aerbench.core.environment import Arguments, Tool
from aerbench.core.model import ToolCall
from aerbench.core.session import Session


class BrokenCall(Exception):
    """Its message is for the model."""


@dataclass(frozen=True)
class Call:
    tool: Tool
    arguments: Arguments

    @classmethod
    def read(cls, written: ToolCall, tools: Sequence[Tool]) -> "Call":
        tool = next((tool for tool in tools if tool.name == written.name), None)
        if tool is None:
            names = ", ".join(tool.name for tool in tools)
            raise BrokenCall(f"there is no tool {written.name[:80]!r}. Choose from {names}.")
        try:
            arguments = json.loads(written.arguments.strip() or "{}", strict=False)
        except (ValueError, RecursionError) as error:
            raise BrokenCall(f"the arguments are not JSON ({error}). Give a JSON object.") from None
        if not isinstance(arguments, dict):
            raise BrokenCall("the arguments must be a JSON object.")
        return cls(tool, arguments)


@dataclass(frozen=True)
class Outcome:
    call: Call
    text: str
    ok: bool = True
    """As the tool reported it, which is no proof of an effect."""

    @property
    def finishes(self) -> bool:
        return self.ok and self.call.tool.effect == "finishes"

    @property
    def record(self) -> str:
        """The call with its result, for text that isn't a tool's message."""
        return f"> {self.call.tool.name} {json.dumps(self.call.arguments)}\n{self.text}"


def perform(session: Session, call: Call) -> Outcome:
    seen = session.call(call.tool.name, call.arguments)
    parts = [f"[error, status {seen.status}]"] * bool(seen.status)
    parts += [escaped(stream) for stream in (seen.stdout, seen.stderr) if stream]
    parts += [f"[file {name!r}, in hex] {data.hex()}" for name, data in seen.files.items()]
    return Outcome(call, "\n".join(parts) or "[no output]", ok=not seen.status)
