"""The conditions under which a task is met. They belong to an arm, so that arms can share their tasks."""

from dataclasses import asdict, dataclass, fields
from typing import Literal

Tools = Literal["T0", "T1", "T2", "T3"]


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """Each field is also a key of a study's arm, a name that it can sweep, and something that `differs`."""

    tools: Tools = "T1"

    @property
    def has_shell(self) -> bool:
        return self.tools != "T0"

    @property
    def conditions(self) -> "Conditions":
        """These alone, without what a subclass adds."""
        return Conditions(**{name: getattr(self, name) for name in CONDITION_NAMES})

    def in_words(self) -> dict[str, str]:
        return {name: _WORDS.get(value, value) for name, value in asdict(self.conditions).items()}

    def unusual(self) -> dict[str, str]:
        usual = USUAL.in_words()
        return {name: words for name, words in self.in_words().items() if words != usual[name]}


_WORDS = {True: "on", False: "off", None: "off"}
CONDITION_NAMES = tuple(each.name for each in fields(Conditions))
USUAL = Conditions()
