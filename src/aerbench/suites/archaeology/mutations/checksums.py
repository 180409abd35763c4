"""Sixteen-bit checksums.

Each is linear in a file's bytes, over the integers or over bits, so changing one byte at a time finds it. None
asks the agent to know a named algorithm.
"""

from dataclasses import dataclass

from aerbench.core.keys import Stream


@dataclass(frozen=True)
class Checksum:
    kind: str
    start: int
    step: str
    """The next `total`, from `total`, `byte` and the byte's position `i`."""

    def definition(self, covered: str) -> str:
        """`checksum_of(data)` over the slice `covered`, in the blueprint language."""
        return (
            "def checksum_of(data):\n"
            f"    total = {self.start}\n"
            f"    for i, byte in enumerate(data[{covered}]):\n"
            f"        total = ({self.step}) & 0xffff\n"
            "    return total\n"
        )


PLAIN_SUM = Checksum("sum", 0, "total + byte")


def draw_checksum(stream: Stream) -> Checksum:
    turn = stream.between(1, 7)
    kind, step = stream.choice(
        [
            ("sum", f"total + byte * {stream.between(1, 15) * 2 + 1}"),
            ("weighted", f"total + byte * (i + {stream.between(1, 60)})"),
            ("polynomial", f"total * {stream.between(1, 127) * 2 + 1} + byte"),
            ("rotating", f"(total << {turn} | total >> {16 - turn}) ^ byte"),
        ]
    )
    return Checksum(kind, stream.between(1, 0xFFFF), step)
