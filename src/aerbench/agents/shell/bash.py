"""The one tool: what a call must look like, and what the model is shown of its result."""

import json
import re
from typing import Any

from aerbench.agents.shell.prompts import prompt
from aerbench.agents.talking.showing import escaped, shortened
from aerbench.core.environment import Tool
from aerbench.core.model import ToolCall
from aerbench.core.sandbox import Result
from aerbench.core.session import Session

_NAME = "bash"
UNRUNNABLE = re.compile(r"[\x00\ud800-\udfff]")
_FORM = 'Give a JSON object such as {"command": "ls"}.'


class BrokenCall(Exception):
    """Its message is for the model."""


def bash_tool() -> Tool:
    schema = {
        "type": "object",
        "properties": {"command": {"type": "string"}},
        "required": ["command"],
        "additionalProperties": False,
    }
    return Tool(_NAME, prompt("bash"), schema)


def run_call(session: Session, call: ToolCall, *, seconds: float, characters: int) -> str:
    try:
        command = command_of(call)
    except BrokenCall as problem:
        return f"Not run: {problem}"
    return describe(session.shell(command, seconds=seconds), characters)


def arguments_of(call: ToolCall, remedy: str = "Give a JSON object.") -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments, strict=False)
    except (ValueError, RecursionError) as error:
        raise BrokenCall(f"the arguments are not JSON ({error}). {remedy}") from None
    return arguments if isinstance(arguments, dict) else {}


def command_of(call: ToolCall) -> str:
    if call.name != _NAME:
        raise BrokenCall(f"there is no tool {call.name[:80]!r}. The only tool is {_NAME}.")
    return runnable(arguments_of(call, _FORM).get("command"))


def runnable(command: object) -> str:
    if not isinstance(command, str):
        raise BrokenCall(f"the arguments have no string named command. {_FORM}")
    if UNRUNNABLE.search(command):
        raise BrokenCall("the command holds a NUL or a lone surrogate. Write such bytes with printf.")
    return command


def describe(result: Result, characters: int) -> str:
    """Each stream may use the room that the other leaves."""
    out, errors = escaped(result.stdout), escaped(result.stderr)
    lines = [f"[exit status {result.status}]"]
    if result.stopped:
        lines.append(f"[stopped at the {result.stopped} limit, with every background process]")
    if out:
        lines.append(shortened(out, max(characters // 2, characters - len(errors))))
    if errors:
        lines += ["[stderr]", shortened(errors, max(characters // 2, characters - len(out)))]
    return "\n".join(lines)
