"""The target once its envelope is known, so that any edited save can be played."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ..checksum import Envelope
from ..fields import Field, with_bytes
from ..target import Run, Stopped, Target
from .interface import Interface


@dataclass(frozen=True)
class Game:
    target: Target
    interface: Interface
    envelope: Envelope
    random: Random

    @property
    def start(self) -> bytes:
        return self.interface.start

    def run(self, command: str, file: bytes, *plans: str) -> Run:
        checksum = self.envelope.checksum
        run = self.target.run(command, checksum.sign(file) if checksum else file, *plans)
        if run.status:
            raise Stopped(f"experiment {run.number} was refused: {run.stderr.strip()}")
        return run

    def view(self, file: bytes) -> Run:
        return self.run(self.interface.view, file)

    def play(self, file: bytes, turn: int = 0) -> Run:
        """Plays one plan. Successive turns go round all of them."""
        plans = self.interface.plans
        return self.run(self.interface.play, file, plans[turn % len(plans)])

    def unclaimed(self, fields: Iterable[Field] = ()) -> list[int]:
        """The places that neither the envelope nor any of the fields uses."""
        checksum = self.envelope.checksum
        taken = {*self.envelope.header, *(checksum.field.places if checksum else ())}
        taken.update(place for field in fields for place in field.places)
        return [place for place in range(len(self.start)) if place not in taken]

    def scrambled(self, places: Iterable[int]) -> bytes:
        return with_bytes(self.start, {place: self.random.randrange(256) for place in places})
