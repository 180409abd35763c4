"""The game's command line, as runs and as steps."""

from collections.abc import Sequence

from aerbench.blueprint import Step
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.sim.worlds import MAX_MONTHS

PATH = "game.sav"


def on(file: bytes, command: str, *plans: str) -> Invocation:
    return Invocation((command, PATH, *plans), {PATH: file})


def taking(file: bytes, steps: Sequence[Step]) -> Invocation | None:
    if steps[0].command == "graduate":
        return on(file, "graduate") if len(steps) == 1 else None
    return on(file, "month", *(str(step.inputs["plan"]) for step in steps))


def steps_of(args: Sequence[str]) -> tuple[Step, ...] | None:
    """None for a run that reads no save."""
    match args:
        case ["show", _]:
            return ()
        case ["graduate", _]:
            return (Step("graduate", {}),)
        case ["month", _, *plans]:
            return tuple(Step("month", {"plan": plan}) for plan in plans)
    return None


def any_plans(examiner: Examiner, stream: Stream, count: int) -> list[str]:
    return [stream.choice(examiner.world.words("month", "plan")) for _ in range(count)]


def played(examiner: Examiner, stream: Stream, months: int) -> bytes:
    """A save from ordinary play."""
    file = examiner.file({})
    for done in range(0, months, MAX_MONTHS):
        plans = any_plans(examiner, stream, min(MAX_MONTHS, months - done))
        file = examiner.program.run(("month", PATH, *plans), {PATH: file}).files[PATH]
    return file
