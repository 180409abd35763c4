"""Makes files and records cases by running the truth."""

from collections.abc import Mapping

from aerbench.blueprint import build
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.hidden import Case
from aerbench.suites.archaeology.world import World

PATH = "game.sav"


class Examiner:
    def __init__(self, world: World) -> None:
        self.world = world
        self.program = build(world.blueprint)
        self.cases: list[Case] = []
        self._machine = self.program.machine()

    def file(self, values: Mapping[str, int], blank: bytes | None = None) -> bytes:
        """A valid file with these values, and the starting value of every other variable."""
        self._machine.reset()
        for name, value in values.items():
            self._machine[name] = value
        return self._machine.store(blank or self.world.blank)

    def any_file(self, stream: Stream) -> bytes:
        """A valid file in which every variable and every spare byte is drawn afresh."""
        world = self.world
        blank = world.blank[: world.header] + stream.take(len(world.blank) - world.header)
        return self.file(
            {field.name: stream.choice(world.ranges[field.name]) for field in world.variables}, blank
        )

    def can_store(self, name: str, value: int) -> bool:
        self._machine.load(self.file({name: value}))
        return bool(self._machine[name] == value)

    def observe(self, invocation: Invocation, without: frozenset[int] = frozenset()) -> Case:
        """What the program does, if need be with some rules left out."""
        result = self.program.run(invocation.args, invocation.files, without=without)
        before = invocation.files.get(PATH)
        after = result.files.get(PATH, before)
        return Case(invocation.args, PATH, before, after, result.status, result.stdout.decode())

    def record(self, invocation: Invocation) -> int:
        """Adds a hidden case, and returns its number."""
        self.cases.append(self.observe(invocation))
        return len(self.cases) - 1
