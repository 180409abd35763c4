"""The tools of a profile with no shell: run the workspace's commands, and list, read and write its files."""

import shlex
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from typing import Any

from aerbench.agents.shell.bash import UNRUNNABLE, BrokenCall, arguments_of, describe
from aerbench.agents.shell.prompts import prompt
from aerbench.agents.talking.showing import shortened
from aerbench.core.environment import Tool
from aerbench.core.errors import BenchError
from aerbench.core.model import ToolCall
from aerbench.core.session import Session

_TEXT = {"type": "string"}
_AS = {"type": "string", "enum": ["text", "hex"]}
_PARAMETERS: dict[str, dict[str, Any]] = {
    "run": {"command": _TEXT},
    "list_files": {},
    "read_file": {"path": _TEXT, "as": _AS},
    "write_file": {"path": _TEXT, "as": _AS, "content": _TEXT},
}
_ROW = 16
_SECONDS = 600


def typed_tools() -> list[Tool]:
    return [
        Tool(
            name,
            prompt(name),
            {"type": "object", "properties": given, "required": list(given), "additionalProperties": False},
        )
        for name, given in _PARAMETERS.items()
    ]


def run_typed(session: Session, call: ToolCall, *, characters: int) -> str:
    try:
        if call.name not in _TOOLS:
            raise BrokenCall(f"there is no tool {call.name[:80]!r}. Choose from {', '.join(_TOOLS)}.")
        return _TOOLS[call.name](session, _checked(call), characters)
    except BrokenCall as problem:
        return f"Not done: {problem}"


def _checked(call: ToolCall) -> Mapping[str, str]:
    given = arguments_of(call)
    for name, schema in _PARAMETERS[call.name].items():
        value = given.get(name)
        if not isinstance(value, str) or value not in schema.get("enum", [value]):
            raise BrokenCall(f"`{name}` must be {' or '.join(schema.get('enum', ['a string']))}.")
        if UNRUNNABLE.search(value):
            raise BrokenCall(f"`{name}` holds a NUL or a lone surrogate. Write such bytes as hex.")
    return given


def _run(session: Session, given: Mapping[str, str], characters: int) -> str:
    try:
        program, *args = shlex.split(given["command"]) or [""]
    except ValueError as error:
        raise BrokenCall(f"the command can't be split into words ({error}).") from None
    if (name := program.removeprefix("./")) not in session.commands:
        raise BrokenCall(f"there is no shell. Begin with one of ./{', ./'.join(session.commands)}.")
    return describe(session.shell(shlex.join([f"./{name}", *args]), seconds=_SECONDS), characters)


def _list(session: Session, _: Mapping[str, str], characters: int) -> str:
    listed = session.shell(r"find . -type f -printf '%P (%s bytes)\n' | sort", seconds=_SECONDS)
    return describe(listed, characters)


def _read(session: Session, given: Mapping[str, str], characters: int) -> str:
    result = session.shell(shlex.join(["cat", "--", f"./{_path(given)}"]), seconds=_SECONDS)
    if result.status or given["as"] == "text":
        return describe(result, characters)
    data = result.stdout
    rows = (f"{at:04x}: {data[at : at + _ROW].hex(' ')}" for at in range(0, len(data), _ROW))
    return shortened("\n".join(rows), characters) or "[empty]"


def _write(session: Session, given: Mapping[str, str], _: int) -> str:
    try:
        data = bytes.fromhex(given["content"]) if given["as"] == "hex" else given["content"].encode()
    except ValueError:
        raise BrokenCall("`content` isn't hex. Write pairs of digits, such as `4c 00 ff`.") from None
    try:
        session.write({_path(given): data})
    except BenchError as error:
        raise BrokenCall(error) from None
    return f"Wrote {len(data):,} bytes."


def _path(given: Mapping[str, str]) -> str:
    path = PurePosixPath(given["path"])
    if path.is_absolute() or ".." in path.parts:
        raise BrokenCall("`path` must be relative, and stay in the workspace.")
    return str(path)


_TOOLS: dict[str, Callable[[Session, Mapping[str, str], int], str]] = {
    "run": _run,
    "list_files": _list,
    "read_file": _read,
    "write_file": _write,
}
