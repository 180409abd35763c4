"""Hidden tests of what the program does besides its rules."""

from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import ALL_LINES, Behaviour, Check, Kind
from aerbench.suites.archaeology.keyed.keyboard import MAX_WORDS, PATH, Keyboard, on

_GAMES = 6


def save_behaviours(examiner: Examiner, keyboard: Keyboard, stream: Stream) -> list[Behaviour]:
    new = examiner.record(Invocation(("new", PATH)))
    return [
        Behaviour("new game", 2, (_whole(examiner, new, "seen_like"),)),
        *_screen(examiner, keyboard, stream),
        *_checksum(examiner, keyboard, stream, new),
        _refusals(examiner, keyboard, stream),
        _same_game_twice(examiner, keyboard, stream),
        *(_game(examiner, keyboard, stream, number) for number in range(_GAMES)),
    ]


def _whole(examiner: Examiner, case: int, kind: Kind) -> Check:
    return Check(case, kind, {PATH: examiner.world.content_mask}, ALL_LINES)


def _screen(examiner: Examiner, keyboard: Keyboard, stream: Stream) -> list[Behaviour]:
    files: list[tuple[Kind, bytes]] = [
        ("seen_like", keyboard.played(examiner, stream, MAX_WORDS)),
        ("combination", examiner.any_file(stream)),
    ]
    files += [("boundary", file) for file in examiner.extreme_files()]
    cases = [(examiner.record(on(file, "show")), kind) for kind, file in files]
    return [
        Behaviour(
            f"screen {field.shown_as}",
            0.5,
            tuple(Check(case, kind, topics=(f"{field.shown_as}:",)) for case, kind in cases),
        )
        for field in examiner.world.variables
        if field.shown_as
    ]


def _checksum(examiner: Examiner, keyboard: Keyboard, stream: Stream, new: int) -> list[Behaviour]:
    world = examiner.world
    if not world.checksum:
        return []
    checks = [Check(new, "mutation", signed=True)]
    for _ in range(2):
        file = examiner.any_file(stream)
        damaged = bytearray(file)
        damaged[stream.choice(world.variables).offset or 0] ^= 1 << stream.between(0, 7)
        words = keyboard.any_words(stream, 1)
        refused = examiner.record(on(bytes(damaged), keyboard.command, *words))
        checks.append(Check(examiner.record(on(file, keyboard.command, *words)), "mutation", signed=True))
        checks.append(_whole(examiner, refused, "negative_control"))
    return [Behaviour("checksum", 4, tuple(checks))]


def _refusals(examiner: Examiner, keyboard: Keyboard, stream: Stream) -> Behaviour:
    file = examiner.file({})
    refused = [
        on(file, keyboard.command, "nap"),
        on(file, keyboard.command, *keyboard.any_words(stream, MAX_WORDS + 1)),
        *(on(other, "show") for other in examiner.foreign_files()),
        Invocation(("show", PATH)),
    ]
    checks = tuple(_whole(examiner, examiner.record(run), "negative_control") for run in refused)
    return Behaviour("refusals", 1, checks)


def _same_game_twice(examiner: Examiner, keyboard: Keyboard, stream: Stream) -> Behaviour:
    """Two steps in one run, then in two runs on a save with other spare bytes."""
    values, (first, second) = examiner.any_values(stream), keyboard.any_words(stream, 2)
    whole = examiner.record(on(examiner.file(values), keyboard.command, first, second))
    half = examiner.record(on(examiner.file(values, examiner.any_blank(stream)), keyboard.command, first))
    rest = examiner.record(on(examiner.cases[half].after(PATH) or b"", keyboard.command, second))
    return Behaviour(
        "one game two ways", 1, tuple(_whole(examiner, n, "metamorphic") for n in (whole, half, rest))
    )


def _game(examiner: Examiner, keyboard: Keyboard, stream: Stream, number: int) -> Behaviour:
    """Many steps in one run, then the screen: every line and every byte must match."""
    file = (
        keyboard.played(examiner, stream, number * MAX_WORDS // 2)
        if number % 2
        else examiner.any_file(stream)
    )
    case = examiner.record(on(file, keyboard.command, *keyboard.any_words(stream, MAX_WORDS)))
    screen = examiner.record(on(examiner.cases[case].after(PATH) or file, "show"))
    return Behaviour(
        f"whole game {number + 1}", 1, tuple(_whole(examiner, n, "whole_trace") for n in (case, screen))
    )
