"""Makes files and records cases by running the truth."""

from collections.abc import Collection, Mapping, Sequence

from aerbench.blueprint import Field, build
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.hidden import Case
from aerbench.suites.archaeology.world import World

Values = Mapping[str, int | Sequence[int]]
_PROBE_FILES = 40
_LIFETIME_STEPS = 2**62


class Examiner:
    def __init__(self, world: World, settings: Settings) -> None:
        self.world = world
        self.settings = settings
        self.program = build(world.blueprint)
        self.masks = {field.name: field.mask for field in world.blueprint.fields}
        self.cases: list[Case] = []
        self.rig = self.program.rig()
        self.machine = self.program.machine(_LIFETIME_STEPS)

    def file(self, values: Values, blank: bytes | None = None) -> bytes:
        """A valid file with these values, and the starting value of every other variable."""
        self.machine.reset()
        return self._stored(values, blank or self.world.blank)

    def edited(self, file: bytes, values: Values) -> bytes:
        """The file with these values in place of its own, and its checksum mended."""
        self.machine.reset()
        self.machine.load(file)
        return self._stored(values, file)

    def _stored(self, values: Values, over: bytes) -> bytes:
        for name, value in values.items():
            self.machine[name] = value
        return self.machine.store(over)

    def any_blank(self, stream: Stream) -> bytes:
        """A blank file whose spare bytes are drawn afresh."""
        world = self.world
        return world.blank[: world.header] + stream.take(len(world.blank) - world.header)

    def any_values(self, stream: Stream) -> dict[str, int | list[int]]:
        def drawn(field: Field) -> int | list[int]:
            ends = self.world.ends[field.name]
            return (
                [stream.between(*ends) for _ in range(field.count)] if field.count else stream.between(*ends)
            )

        return {field.name: drawn(field) for field in self.world.variables}

    def any_file(self, stream: Stream) -> bytes:
        """A valid file in which every variable and every spare byte is drawn afresh."""
        return self.file(self.any_values(stream), self.any_blank(stream))

    def extreme(self, field: Field, end: int) -> int | list[int]:
        """The field, or each of its items, at its least (end 0) or greatest (end 1) value."""
        value = self.world.ends[field.name][end]
        return [value] * field.count if field.count else value

    def extreme_files(self) -> list[bytes]:
        fields = self.world.variables
        return [self.file({field.name: self.extreme(field, end) for field in fields}) for end in (0, 1)]

    def probe_files(self, stream: Stream) -> list[bytes]:
        """For a program whose files all have the blank's length."""
        ends = self.extreme_files()
        return [*ends, *(self.any_file(stream) for _ in range(_PROBE_FILES - len(ends)))]

    def foreign_files(self) -> list[bytes]:
        """Too short, too long, and of another version; each with a right checksum, where it has room for one."""
        file, header = self.file({}), self.world.header
        other = file[: header - 1] + bytes([file[header - 1] ^ 1]) + file[header:]
        return [file[:-1], self.edited(file + b"\0", {}), self.edited(other, {})]

    def can_store(self, name: str, value: int) -> bool:
        return self.rig.can_store(name, value, self.world.blank)

    def observe(self, invocation: Invocation, without: Collection[int] = ()) -> Case:
        """What the program does, if need be with some rules left out."""
        return Case.of(invocation, self.program.run(invocation.args, invocation.files, without=without))

    def record(self, invocation: Invocation) -> int:
        """Adds a hidden case, and returns its number."""
        self.cases.append(self.observe(invocation))
        return len(self.cases) - 1
