"""The command line `COMMAND SAVE WORD...`, as runs and as steps."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.blueprint import Step
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner

PATH = "game.sav"
MAX_WORDS = 12
"""In one run, so that one action can't do the work of many."""


def on(file: bytes, command: str, *words: str) -> Invocation:
    return Invocation((command, PATH, *words), {PATH: file})


@dataclass(frozen=True)
class Keyboard:
    command: str
    variable: str
    """The input that holds a step's word."""
    words: tuple[str, ...]

    def run(self, file: bytes, words: Sequence[object]) -> Invocation:
        return on(file, self.command, *map(str, words))

    def steps(self, args: Sequence[str]) -> tuple[Step, ...] | None:
        match args:
            case ["show", _]:
                return ()
            case [self.command, _, *words]:
                return tuple(Step(self.command, {self.variable: word}) for word in words)
        return None

    def taking(self, file: bytes, steps: Sequence[Step]) -> Invocation:
        return self.run(file, [step.inputs[self.variable] for step in steps])

    def any_words(self, stream: Stream, count: int) -> list[str]:
        return [stream.choice(self.words) for _ in range(count)]

    def played(self, examiner: Examiner, stream: Stream, steps: int) -> bytes:
        """A save from ordinary play."""
        file = examiner.file({})
        for done in range(0, steps, MAX_WORDS):
            run = self.run(file, self.any_words(stream, min(MAX_WORDS, steps - done)))
            file = examiner.program.run(run.args, run.files).files[PATH]
        return file
