"""Makes states that the target accepts, and runs single instructions on them."""

from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ..checksum import Envelope
from ..record import gauge_labels
from ..target import SAVE, Outcome, Run, Stopped, Target, run_on, run_program
from .runtime import State, Variable, decoded, encoded

_PROGRAM = Path("probe.bin")


def run_machine(command: str, file: bytes, words: tuple[str, ...]) -> Outcome:
    """`run` takes its program in hex, and makes one step."""
    if command != "run":
        return run_program(command, file, words)
    _PROGRAM.write_bytes(bytes.fromhex(words[0]))
    return run_on(file, [command, str(_PROGRAM), str(SAVE), "1"])


@dataclass
class Bench:
    target: Target
    start: bytes
    envelope: Envelope
    random: Random
    variables: list[Variable] = field(default_factory=list)
    """Those found so far."""
    gauges: set[str] = field(default_factory=gauge_labels)
    """The labels of a circuit's variables, which no opcode answers for."""

    @property
    def names(self) -> list[str]:
        return [
            each.name for each in self.variables if each.role == "state" and each.label not in self.gauges
        ]

    @property
    def unexplained(self) -> int:
        """The bits of a file, read as one little-endian integer, that nothing found so far owns."""
        blank = bytes(len(self.start))
        plain = [variable._replace(key=0, bias=0) for variable in self.variables]
        owned = encoded(plain, decoded(plain, b"\xff" * len(blank)), blank)
        checksum = self.envelope.checksum
        fixed = (*self.envelope.header, *(checksum.field.places if checksum else ()))
        return int.from_bytes(
            bytes(0 if n in fixed else ~byte & 0xFF for n, byte in enumerate(owned)), "little"
        )

    def noise(self) -> bytes:
        return self.random.randbytes(len(self.start))

    def file(self, state: State, noise: bytes | None = None) -> bytes:
        """A valid file with these values, and noise in every other bit."""
        data = bytearray(encoded(self.variables, state, noise or self.noise()))
        for place in self.envelope.header:
            data[place] = self.start[place]
        checksum = self.envelope.checksum
        return checksum.sign(bytes(data)) if checksum else bytes(data)

    def read(self, file: bytes) -> State:
        return decoded(self.variables, file)

    def show(self, file: bytes) -> Run:
        return _accepted(self.target.run("show", file))

    def step(self, file: bytes, code: bytes) -> Run:
        return _accepted(self.target.run("run", file, code.hex()))


def _accepted(run: Run) -> Run:
    if run.status:
        raise Stopped(f"the target refused experiment {run.number}")
    return run


def changed_bits(run: Run) -> int:
    return int.from_bytes(run.before, "little") ^ int.from_bytes(run.file, "little")
