"""Learns the command line from the usage message, and each command's part from what it does."""

import re
from dataclasses import dataclass

from ..target import Run, Stopped, Target

READING = re.compile(r"^(.+): (-?\d+)$", re.MULTILINE)


@dataclass(frozen=True)
class Interface:
    create: str
    view: str
    play: str
    word: str
    """What a specification calls a step's plan."""
    others: tuple[str, ...]
    """The commands that take no plan and may change the save."""
    plans: tuple[str, ...]
    max_plans: int
    usage: Run
    created: Run
    viewed: Run
    missing: Run
    malformed: Run

    @property
    def start(self) -> bytes:
        return self.created.file


def learn_interface(target: Target) -> Interface:
    usage = target.run("")
    plain = re.findall(r"(\w+) SAVE(?! [A-Z])", usage.stderr)
    play = re.search(r"(\w+) SAVE ([A-Z]+)", usage.stderr)
    plans = re.search(r"\w+ \(1 to (\d+)[^)]*\): (.+)", usage.stderr)
    if not (play and plans):
        raise Stopped("the usage message names no plans")
    create = next((name for name in plain if target.run(name).file), "")
    if not create:
        raise Stopped("no command makes a save")
    start = target.run(create).file
    plain.remove(create)
    view = next((name for name in plain if READING.search(target.run(name, start).stdout)), "")
    if not view:
        raise Stopped("no command shows a save")
    plain.remove(view)
    return Interface(
        create=create,
        view=view,
        play=play[1],
        word=play[2].lower(),
        others=tuple(plain),
        plans=tuple(plans[2].split()),
        max_plans=int(plans[1]),
        usage=usage,
        created=target.run(create),
        viewed=target.run(view, start),
        missing=target.run(view),
        malformed=target.run(view, start[:-1]),
    )
