"""What a family of programs gives the suite. Everything else is derived from its blueprint."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Protocol

from aerbench.core.budget import Budget
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour, Step
from aerbench.suites.archaeology.world import World


class Family(Hashable, Protocol):
    name: str
    summary: str
    levels: Sequence[int]
    commands: Mapping[str, Sequence[str]]
    """The commands that run rules, each with the names of its inputs."""
    wanted_checksum: re.Pattern[bytes]
    """Finds, in the message that refuses a damaged file, the checksum that it should have had, in hex."""

    def budget(self, level: int) -> Budget: ...

    def base(self, level: int) -> World: ...

    def mutated(self, level: int, stream: Stream) -> World: ...

    def contract(self, level: int) -> str:
        """The brief's section on the program's commands and what can be observed of them."""

    def manual(self, level: int) -> str:
        """True of the base alone."""

    def samples(self, examiner: Examiner, stream: Stream) -> Files: ...

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation:
        """The run of the program that takes these steps on a file."""

    def steps(self, args: Sequence[str]) -> tuple[str, tuple[Step, ...]] | None:
        """The file that these arguments name and the steps that they take on it; None if they read no file."""

    def behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        """Hidden tests of all that isn't a rule: screens, refusals, the checksum, whole games."""
