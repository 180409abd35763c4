"""A family that is only its variables and its rules, for other packages."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from aerbench.blueprint import Field, Rule
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.keyed.family import KeyedFamily
from aerbench.suites.archaeology.keyed.keyboard import Keyboard
from aerbench.suites.archaeology.keyed.part import Part, Variable, changed_rules

_COMMAND = "do"
_STEPS_OF_PLAY = (0, 3, 6, 12, 24, 48)


def variable(
    name: str, values: range, *, start: int = 0, label: str | None = None, about: str = ""
) -> Variable:
    """One byte of the save. Without a `label`, no screen shows it."""
    return Variable(Field(name, start=start, shown_as=label), values, about)


def rule(name: str, *, when: str, do: str) -> Rule:
    """In the blueprint language. `word` is the step's word."""
    return Rule(name, _COMMAND, when, do)


class SimpleFamily(KeyedFamily):
    """A program with a save file, that takes a step for each of the `words` on its command line."""

    title: str
    words: tuple[str, ...]
    about: str
    """What the program is, in a sentence for the brief."""
    changes: str
    """What a secret may have changed since the manual. Whatever is scored must be stated here."""
    summary: str
    signature = b"SAVE"
    gauges = ("Amber", "Coral", "Indigo", "Jade", "Ochre", "Violet")
    cue = "Its *cue* is the `word`."

    @abstractmethod
    def program(self, level: int, stream: Stream | None) -> tuple[Sequence[Variable], Sequence[Rule]]:
        """The manual's version where there is no stream. `level` is 0 to 2: higher ones add a circuit to 2."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.keyboard = Keyboard(_COMMAND, "word", tuple(self.words))

    def base_part(self, level: int) -> Part:
        return self._part(level, None)

    def drawn_part(self, level: int, stream: Stream) -> Part:
        part = self._part(level, stream)
        return replace(part, mutations=changed_rules(self.base_part(level).rules, part.rules))

    def situations(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        return [self.keyboard.played(examiner, stream, steps) for steps in _STEPS_OF_PLAY]

    def own_text(self, template: str, settings: Settings, **values: object) -> str:
        shared = f"keyed/{template.rpartition('/')[2]}"
        return super().own_text(shared, settings, about=self.about, changes=self.changes)

    def _part(self, level: int, stream: Stream | None) -> Part:
        variables, rules = self.program(level, stream)
        return Part(tuple(variables), (), tuple(rules))
