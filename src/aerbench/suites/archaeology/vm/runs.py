"""The machine's command line, as runs and as steps."""

from collections.abc import Sequence

from aerbench.blueprint import Step
from aerbench.core.invocation import Invocation
from aerbench.suites.archaeology.vm.design import COMMAND
from aerbench.suites.archaeology.vm.worlds import MAX_STEPS

PROGRAM = "program.bin"
STATE = "machine.state"


def running(code: bytes, file: bytes, steps: int = 1) -> Invocation:
    return Invocation(("run", PROGRAM, STATE, str(steps)), {PROGRAM: code, STATE: file})


def showing(file: bytes) -> Invocation:
    return Invocation(("show", STATE), {STATE: file})


def taking(file: bytes, steps: Sequence[Step]) -> Invocation | None:
    """A run has one program for all its steps."""
    programs = {step.inputs["code"] for step in steps}
    if len(programs) != 1 or len(steps) > MAX_STEPS:
        return None
    code = programs.pop()
    return running(code if isinstance(code, bytes) else code.encode(), file, len(steps))


def state_path(args: Sequence[str]) -> str | None:
    match args:
        case ["new" | "show", path] | ["run", _, path, _]:
            return path
    return None


def steps_of(invocation: Invocation) -> list[Step] | None:
    """None for a run that reads no state."""
    match invocation.args:
        case ["show", _]:
            return []
        case ["run", program, _, count] if program in invocation.files and count.isdecimal():
            return [Step(COMMAND, {"code": invocation.files[program]})] * min(int(count), MAX_STEPS)
    return None
