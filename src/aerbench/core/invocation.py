"""One run of a command-line program on copies of some files."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from aerbench.core.environment import Arguments, Observation
from aerbench.core.files import Files
from aerbench.core.sandbox import Result, Sandbox
from aerbench.core.task import SUBMISSION

MAX_ARGS = 64
MAX_ARG_BYTES = 4096
MAX_FILE_BYTES = 16 * 2**10
"""These two are for all of a run's arguments and files, which the ledger keeps."""
_MAX_NAME_BYTES = 200

TARGET = "target"
"""The tool, and the workspace's command, that runs a task's program."""
_TAKEN = frozenset({".", "..", TARGET, SUBMISSION})

SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "args": {"type": "array", "items": {"type": "string"}},
        "files": {
            "type": "object",
            "description": "The contents, in hex, of each argument that names a file.",
            "additionalProperties": {"type": "string"},
        },
    },
    "required": ["args"],
}
RELAYED_SCHEMA: dict[str, Any] = {
    **SCHEMA,
    "properties": {
        "args": SCHEMA["properties"]["args"],
        "stdin": {"type": "string", "description": "In hex."},
        "files": {
            **SCHEMA["properties"]["files"],
            "description": "The folder's files, by path, each in hex.",
        },
        "env": {"type": "object", "additionalProperties": {"type": "string"}},
    },
}
"""Of a program that also takes standard input and a whole folder. A script in the workspace packs its calls."""
RELAY = "."
"""Before such a tool's name, the command that the script passes them to."""
REMOVED = "/removed"
"""Among such a run's files, the names of those that it removed, one to a line."""


@dataclass(frozen=True)
class Invocation:
    args: tuple[str, ...]
    files: Files = field(default_factory=dict)
    """By the argument that names each."""

    def arguments(self) -> Arguments:
        return {"args": list(self.args), "files": {name: data.hex() for name, data in self.files.items()}}

    @classmethod
    def parse(cls, arguments: Arguments) -> "Invocation":
        """Raises ValueError with a message for the agent."""
        args, files = arguments.get("args"), arguments.get("files", {})
        if not isinstance(args, list) or not all(isinstance(arg, str) for arg in args):
            raise ValueError("`args` must be a list of strings")
        if not isinstance(files, dict) or not all(isinstance(data, str) for data in files.values()):
            raise ValueError("`files` must give each file's contents in hex")
        invocation = cls(tuple(args), {name: bytes.fromhex(data) for name, data in files.items()})
        invocation.validate()
        return invocation

    def validate(self) -> None:
        if len(self.args) > MAX_ARGS:
            raise ValueError(f"more than {MAX_ARGS} arguments")
        text = "".join(self.args).encode()
        if b"\0" in text or len(text) > MAX_ARG_BYTES:
            raise ValueError(f"the arguments hold a NUL, or more than {MAX_ARG_BYTES:,} bytes")
        if not all(name and name in self.args for name in self.files):
            raise ValueError("each file must be named by an argument")
        if sum(map(len, self.files.values())) > MAX_FILE_BYTES:
            raise ValueError(f"the files hold more than {MAX_FILE_BYTES:,} bytes")

    def run(self, sandbox: Sandbox, program: Sequence[str], *, seconds: float) -> tuple[Observation, Result]:
        """Runs it in a clean workspace. The observation has the files that changed, by their argument."""
        names = self._plain_names()
        inputs = {names[arg]: data for arg, data in self.files.items()}
        result = sandbox.run([*program, *(names[arg] for arg in self.args)], inputs, seconds=seconds)
        changed = {
            arg: result.files[name]
            for arg, name in names.items()
            if name in result.files and result.files[name] != inputs.get(name)
        }
        return Observation(result.stdout, result.stderr, result.status, changed), result

    def as_run(self, seen: Observation) -> tuple["Invocation", Observation]:
        """This run and its result under the names that the program saw."""
        names = self._plain_names()
        before, after = ({names[arg]: data for arg, data in each.files.items()} for each in (self, seen))
        return Invocation(tuple(names[arg] for arg in self.args), before), replace(seen, files=after)

    def _plain_names(self) -> dict[str, str]:
        """An argument that is a path becomes a bare name, so that none can point at the program itself."""
        names = {}
        for position, arg in enumerate(self.args):
            if "/" in arg or arg in _TAKEN or len(arg.encode()) > _MAX_NAME_BYTES:
                name = f"file{position}"
                while name in self.args:
                    name += "_"
                names[arg] = name
            else:
                names[arg] = arg
        return names
