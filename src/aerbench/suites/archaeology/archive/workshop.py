"""Makes archives for the tests: by the target's packer, or by hand, as another packer might."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.archive.design import NAME_BYTES, SLOTS, STORED, Method
from aerbench.suites.archaeology.archive.worlds import COMMAND, design_of
from aerbench.suites.archaeology.examiner import Examiner

PATH = "bundle.stch"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


@dataclass(frozen=True)
class Member:
    name: str
    method: str
    content: bytes
    record: bytes = b""
    """For an archive made by hand."""


def on(archive: bytes, command: str, *words: str) -> Invocation:
    return Invocation((command, PATH, *words), {PATH: archive})


def unpacking(archive: bytes, members: Sequence[Member]) -> Invocation:
    return on(archive, "unpack", *(member.name for member in members))


def packing(members: Sequence[Member]) -> Invocation:
    words = (word for member in members for word in (member.method, member.name))
    return Invocation(("pack", PATH, *words), {member.name: member.content for member in members})


class Workshop:
    def __init__(self, examiner: Examiner, stream: Stream) -> None:
        self.examiner = examiner
        self.stream = stream
        self.design = design = design_of(examiner.world)
        self._codes = {STORED: design.stored_code} | {method.name: method.code for method in design.methods}
        self._named = 0

    def name(self) -> str:
        """Any ten in a row differ, and the digit keeps each from being a command's or a method's name."""
        self._named += 1
        letters = (self.stream.choice(_LETTERS) for _ in range(self.stream.between(0, NAME_BYTES - 2)))
        return str(self._named % 10) + "".join(letters)

    def file(self, method: str, content: bytes) -> Member:
        return Member(self.name(), method, content)

    def stored(self, size: int | None = None) -> Member:
        content = self.stream.take(self.stream.between(1, 40) if size is None else size)
        return Member(self.name(), STORED, content, content)

    def coded(self, method: Method, part: str = "") -> Member:
        """A member whose record tries this part of the decoder, or any."""
        record = method.codec.record(self.stream, part or self.stream.choice(method.codec.parts))
        machine = self.examiner.machine
        machine.reset()
        machine["method"] = method.code
        machine.apply(COMMAND, {"content": record})
        return Member(self.name(), method.name, machine["content"], record)

    def packed(self, members: Sequence[Member]) -> bytes:
        return self.examiner.observe(packing(members)).changed[PATH]

    def crafted(
        self, members: Sequence[Member], changes: Mapping[str, int] | None = None, slot: int = 0
    ) -> bytes:
        """Records lie in any order, and spare bytes, unused entries and members' checksums hold anything.

        `changes` are added to the fields of the member in `slot`.
        """
        design, stream = self.design, self.stream
        file, values = bytearray(self.examiner.any_blank(stream)), self.examiner.any_values(stream)
        columns = {name: column for name, column in values.items() if isinstance(column, list)}
        for place, member in stream.shuffled(enumerate(members)):
            file += stream.take(-len(file) % design.alignment)
            at = design.layout.names + design.layout.entry * place
            file[at : at + NAME_BYTES] = member.name.encode().ljust(NAME_BYTES, b"\0")
            columns["methods"][place], columns["offsets"][place] = self._codes[member.method], len(file)
            columns["sizes"][place], columns["lengths"][place] = len(member.content), len(member.record)
            file += member.record
        for name, change in (changes or {}).items():
            columns[name][slot] += change
        return self.examiner.file(
            {**values, **columns, "members": len(members)}, bytes(file) + stream.take(3)
        )

    def unpacking(self, members: Sequence[Member]) -> Invocation:
        return unpacking(self.crafted(members), members)

    def assorted(self) -> list[Member]:
        """As many members as an archive holds, of different methods where there are enough."""
        methods = self.stream.sample(self.design.methods, SLOTS - 1)
        members = [self.coded(method) for method in methods]
        return self.stream.shuffled(members + [self.stored() for _ in range(SLOTS - len(members))])
