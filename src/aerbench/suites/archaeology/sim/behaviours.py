"""Hidden tests of what the game does besides its rules."""

from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import PATH, Examiner
from aerbench.suites.archaeology.hidden import Behaviour, Check
from aerbench.suites.archaeology.sim.worlds import MAX_MONTHS

_ALL_LINES = ("",)
_SCREENS = 4
_GAMES = 6


def _on(file: bytes, command: str, *plans: str) -> Invocation:
    return Invocation((command, PATH, *plans), {PATH: file})


def _plans(examiner: Examiner, stream: Stream, count: int) -> list[str]:
    return [stream.choice(examiner.world.inputs["month"]["plan"]) for _ in range(count)]


def played(examiner: Examiner, stream: Stream, months: int) -> bytes:
    """A save from ordinary play."""
    file = examiner.file({})
    for done in range(0, months, MAX_MONTHS):
        plans = _plans(examiner, stream, min(MAX_MONTHS, months - done))
        file = examiner.program.run(("month", PATH, *plans), {PATH: file}).files[PATH]
    return file


def sim_behaviours(examiner: Examiner, stream: Stream) -> list[Behaviour]:
    new = examiner.record(Invocation(("new", PATH)))
    return [
        Behaviour("new game", 2, (_whole(examiner, new),), is_rule=False),
        *_screen(examiner, stream),
        *_checksum(examiner, stream, new),
        _refusals(examiner, stream),
        *(_game(examiner, stream, number) for number in range(_GAMES)),
    ]


def _whole(examiner: Examiner, case: int) -> Check:
    return Check(case, examiner.world.content_mask, _ALL_LINES, signed=False)


def _screen(examiner: Examiner, stream: Stream) -> list[Behaviour]:
    world = examiner.world
    files = [examiner.any_file(stream) for _ in range(_SCREENS - 2)]
    files += [examiner.file({name: values[end] for name, values in world.ranges.items()}) for end in (0, -1)]
    cases = [examiner.record(_on(file, "show")) for file in files]
    return [
        Behaviour(
            f"screen {field.shown_as}",
            0.5,
            tuple(Check(case, 0, (f"{field.shown_as}:",), signed=False) for case in cases),
            is_rule=False,
        )
        for field in world.variables
        if field.shown_as
    ]


def _checksum(examiner: Examiner, stream: Stream, new: int) -> list[Behaviour]:
    world = examiner.world
    if not world.checksum:
        return []
    checks = [Check(new, 0, (), signed=True)]
    for _ in range(2):
        file = examiner.any_file(stream)
        damaged = bytearray(file)
        damaged[stream.choice(world.variables).offset or 0] ^= 1 << stream.between(0, 7)
        plans = _plans(examiner, stream, 1)
        checks.append(Check(examiner.record(_on(file, "month", *plans)), 0, (), signed=True))
        checks.append(_whole(examiner, examiner.record(_on(bytes(damaged), "month", *plans))))
    return [Behaviour("checksum", 4, tuple(checks), is_rule=False)]


def _refusals(examiner: Examiner, stream: Stream) -> Behaviour:
    file = examiner.file({})
    refused = [
        _on(file, "month", "nap"),
        _on(file, "month", *_plans(examiner, stream, MAX_MONTHS + 1)),
        _on(file[:-1], "show"),
        Invocation(("show", PATH)),
    ]
    checks = tuple(_whole(examiner, examiner.record(invocation)) for invocation in refused)
    return Behaviour("refusals", 1, checks, is_rule=False)


def _game(examiner: Examiner, stream: Stream, number: int) -> Behaviour:
    """Many months in one run, then the screen: every line and every byte must match."""
    file = played(examiner, stream, number * MAX_MONTHS // 2) if number % 2 else examiner.any_file(stream)
    case = examiner.record(_on(file, "month", *_plans(examiner, stream, MAX_MONTHS)))
    screen = examiner.record(_on(examiner.cases[case].after or file, "show"))
    checks = (_whole(examiner, case), _whole(examiner, screen))
    return Behaviour(f"whole game {number + 1}", 1, checks, is_rule=False)
