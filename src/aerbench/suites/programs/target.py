"""The environment of a program task: the gold program, where it can be run and not read."""

import re
from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict, ValidationError

from aerbench.core.environment import Arguments, Observation, Tool
from aerbench.core.invocation import RELAYED_SCHEMA, REMOVED, TARGET
from aerbench.suites.programs import limits
from aerbench.suites.programs.archives import clashing, is_inside
from aerbench.suites.programs.cases import Command, Outcome, Reply, Test
from aerbench.suites.programs.halves import Program, Stage
from aerbench.suites.programs.running import Runner

_MAX_FILES = 500
_UNPASSABLE = re.compile("[\0\ud800-\udfff]")


class _Call(BaseModel):
    model_config = ConfigDict(extra="forbid", val_json_bytes="hex")

    args: list[str]
    stdin: str = ""
    files: dict[str, str] = {}
    env: dict[str, str] = {}


def experiment_in(arguments: Arguments, program: Program) -> Test:
    """Raises ValueError with a message for the agent."""
    try:
        call = _Call.model_validate(arguments)
        files = {name: bytes.fromhex(data) for name, data in call.files.items()}
        test = Test((Command(tuple(call.args), bytes.fromhex(call.stdin), call.env),), files)
    except (ValidationError, ValueError):
        raise ValueError(
            "it takes `args`, a list of strings, and `stdin`, `files` and `env`, with contents in hex"
        ) from None
    require_runnable(test, program)
    return test


def require_runnable(test: Test, program: Program) -> None:
    """Any other variable could be LD_PRELOAD, with which the gold would hand over its own code."""
    if len(test.commands) > limits.MAX_COMMANDS:
        raise ValueError(f"it has more than {limits.MAX_COMMANDS} commands")
    if unknown := sorted({name for each in test.commands for name in each.env} - set(program.variables)):
        raise ValueError(f"the variable {unknown[0][:40]!r} isn't one that the docs name")
    values = [value for command in test.commands for value in command.env.values()]
    if _UNPASSABLE.search("".join([*test.args, *values])):
        raise ValueError("an argument or a variable holds a NUL, or isn't valid Unicode")
    if test.size + sum(map(len, values)) > limits.MAX_TEST_BYTES or len(test.files) > _MAX_FILES:
        raise ValueError(f"it is given more than {limits.MAX_TEST_BYTES:,} bytes or {_MAX_FILES} files")
    bad = next((name for name in test.files if not is_inside(name)), clashing(test.files))
    if bad is not None:
        raise ValueError(f"{bad[:100]!r} can't be a file in its folder")


def outcome_of(seen: Observation) -> Outcome:
    written = {name: data for name, data in seen.files.items() if name != REMOVED}
    removed = seen.files.get(REMOVED, b"").decode().splitlines()
    return Outcome((Reply(seen.status, seen.stdout, seen.stderr),), written, tuple(removed))


class Target:
    tools: Sequence[Tool] = (
        Tool(TARGET, "Runs the program once, on copies of the files given.", RELAYED_SCHEMA),
    )

    def __init__(self, gold: bytes, stage: Stage) -> None:
        self._program = stage.program
        self._runner = Runner.of_binary(gold, stage)

    def call(self, name: str, arguments: Arguments) -> Observation:
        try:
            (outcome,) = self._runner.run([experiment_in(arguments, self._program)])
        except ValueError as error:
            return Observation.refusal(f"{name}: {error}")
        if outcome is None:
            return Observation.refusal(f"{name}: it took more than {limits.RUN_SECONDS} s or 1 GiB")
        files = {name: data for name, data in outcome.written.items() if is_inside(name)}
        if sum(map(len, files.values())) > limits.MAX_OUTPUT_BYTES:
            return Observation.refusal(
                f"{name}: it wrote more than {limits.MAX_OUTPUT_BYTES:,} bytes to files"
            )
        if outcome.removed:
            files[REMOVED] = "\n".join(outcome.removed).encode()
        (reply,) = outcome.replies
        return Observation(reply.stdout, reply.stderr, reply.status, files)

    def next_episode(self) -> None:
        """It keeps nothing from one run to the next."""

    def close(self) -> None:
        self._runner.close()
