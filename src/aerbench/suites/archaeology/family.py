"""What a family of programs gives the suite. Everything else is derived from its blueprint."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Protocol

from aerbench.blueprint import Machine, Step
from aerbench.core.budget import Budget
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.world import World


class Family(Hashable, Protocol):
    name: str
    summary: str
    levels: Sequence[int]
    keeps_state: bool
    """Whether its subject is nothing but its variables, as a save is and an archive isn't."""
    wanted_checksum: re.Pattern[bytes] | None
    """Finds, in the message that refuses a damaged file, the checksum that it should have had, in hex."""

    @property
    def commands(self) -> Mapping[str, Sequence[str]]:
        """The commands that run rules, each with the names of its inputs."""

    # The program.

    def budget(self, settings: Settings) -> Budget: ...

    def base(self, settings: Settings) -> World: ...

    def mutated(self, settings: Settings, stream: Stream) -> World: ...

    # The public half. `./check` calls the last three, so they use nothing that the contract doesn't state.

    def contract(self, settings: Settings) -> str:
        """The brief's section on the program's commands, how rules are run, and what the hidden tests try."""

    def manual(self, settings: Settings) -> str:
        """True of the base alone."""

    def samples(self, examiner: Examiner, stream: Stream) -> Files: ...

    def subject(self, args: Sequence[str]) -> str | None:
        """The argument that names the file whose layout the fields describe."""

    def predict(self, machine: Machine, invocation: Invocation) -> Files | None:
        """The files that a specification says the run writes; None where a specification has no say.

        For a run that prints the screen, a line `Label: value` for each field, it loads the subject and gives no files.
        """

    def has_many_answers(self, args: Sequence[str]) -> bool:
        """Whether a run may rightly write other bytes than the target does."""

    # The hidden tests.

    def probe_files(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        """Valid files on which claimed fields are compared with the true ones."""

    def behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        """With tests of all seven kinds. The certificate adds a test for each near miss that they let pass."""

    # The certificate.

    def ordinary(self, examiner: Examiner, stream: Stream) -> list[tuple[range, list[Invocation]]]:
        """Runs that anybody would try first, well within the action budget, in groups with the rules that they
        are for. Each rule must show in one of its runs, once at most two fields are pushed to an extreme."""

    def experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        """Endless varied runs that bear on the rule with this index, or on anything. Near misses are sought there."""

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation | None:
        """The run that loads the file, takes these steps and stores it; None if the program has no such run."""
