"""The environment of an archaeology task: the native target, in a sandbox of its own."""

from collections.abc import Sequence

from aerbench.core.environment import Arguments, Observation, Tool
from aerbench.core.errors import BenchError
from aerbench.core.invocation import SCHEMA, TARGET, Invocation
from aerbench.core.sandbox import View
from aerbench.sandbox import open_sandbox

_SECONDS = 30
"""A target counts its own steps and ends in milliseconds, so only a stalled machine reaches this."""


class Target:
    def __init__(self, binary: bytes, **others: bytes) -> None:
        """`others` are more programs, by the names of their commands."""
        self.tools: Sequence[Tool] = [
            Tool(name, f"Runs the program `{name}` once, on copies of the files given.", SCHEMA)
            for name in (TARGET, *others)
        ]
        programs = {f"{TARGET}/{name}": each for name, each in {TARGET: binary, **others}.items()}
        self._sandbox = open_sandbox(View(fixed=programs))

    def call(self, name: str, arguments: Arguments) -> Observation:
        try:
            invocation = Invocation.parse(arguments)
        except ValueError as error:
            return Observation.refusal(f"{name}: {error}")
        return self.run(invocation, name)

    def run(self, invocation: Invocation, name: str = TARGET) -> Observation:
        observation, result = invocation.run(self._sandbox, [f"./{TARGET}/{name}"], seconds=_SECONDS)
        if result.stopped or result.status > 125:
            cause = (
                result.stopped or result.stderr.decode(errors="replace").strip() or f"status {result.status}"
            )
            raise BenchError(f"the target didn't run ({cause}). Generate the task again on this machine.")
        return observation

    def next_episode(self) -> None:
        """It keeps nothing from one run to the next."""

    def close(self) -> None:
        self._sandbox.close()
