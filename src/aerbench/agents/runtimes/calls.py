"""A call of a tool and its outcome, and how each is written as text."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from aerbench.agents.runtimes.operation import Operation
from aerbench.agents.talking.showing import escaped
from aerbench.core.arguments import BrokenArguments, encode_arguments
from aerbench.core.environment import Arguments, Tool
from aerbench.core.model import ToolCall
from aerbench.core.session import Session


class BrokenCall(Exception):
    """Its message is for the model."""


@dataclass(frozen=True)
class Call:
    tool: Tool
    arguments: Arguments
    remarks: Arguments = field(default_factory=dict)
    """The arguments that modules added to the tool. They never reach the world."""
    operation: Operation | None = None
    """For a tool that is declared to write."""

    @classmethod
    def read(cls, written: ToolCall, offered: Sequence[Tool], plain: Sequence[Tool] = ()) -> "Call":
        """`plain` are the task's tools, as they were before any module added to them."""
        tool = next((tool for tool in offered if tool.name == written.name), None)
        if tool is None:
            names = ", ".join(tool.name for tool in offered)
            raise BrokenCall(f"there is no tool {written.name[:80]!r}. Choose from {names}.")
        try:
            arguments = json.loads(written.arguments.strip() or "{}", strict=False)
            encode_arguments(arguments)
        except BrokenArguments as error:
            raise BrokenCall(str(error)) from None
        except (ValueError, RecursionError) as error:
            raise BrokenCall(f"the arguments are not JSON ({error}). Give a JSON object.") from None
        own = next((each for each in plain if each.name == tool.name), tool)
        added = tool.schema.get("properties", {}).keys() - own.schema.get("properties", {}).keys()
        remarks = {name: arguments.pop(name) for name in sorted(added) if name in arguments}
        return cls(own, arguments, remarks)

    @property
    def line(self) -> str:
        return f"{self.tool.name} {json.dumps(self.arguments)}"

    def declined(self, reason: str) -> "Outcome":
        return Outcome(self, f"Not run: {reason}", ok=False, ran=False)


@dataclass(frozen=True)
class Outcome:
    call: Call
    text: str
    ok: bool = True
    """As the tool reported it, which is no proof of an effect."""
    ran: bool = True
    """False where the runtime answered by itself."""

    @property
    def finishes(self) -> bool:
        return self.ok and self.call.tool.effect == "finishes"

    @property
    def record(self) -> str:
        """The call with its result, for text that isn't a tool's message."""
        return f"> {self.call.line}\n{self.text}"


def writes(tool: Tool) -> bool:
    return tool.effect in ("reversible", "irreversible")


def with_remark(tool: Tool, name: str, schema: Arguments, *, required: bool = False) -> Tool:
    """The tool with one more argument, which comes back in `Call.remarks`."""
    properties = {**tool.schema.get("properties", {}), name: schema}
    needed = [*tool.schema.get("required", ()), *[name] * required]
    return replace(tool, schema={**tool.schema, "properties": properties, "required": needed})


def perform(session: Session, call: Call) -> Outcome:
    seen = session.call(call.tool.name, call.arguments)
    parts = [f"[error, status {seen.status}]"] * bool(seen.status)
    parts += [escaped(stream) for stream in (seen.stdout, seen.stderr) if stream]
    parts += [f"[file {name!r}, in hex] {data.hex()}" for name, data in seen.files.items()]
    return Outcome(call, "\n".join(parts) or "[no output]", ok=not seen.status)
