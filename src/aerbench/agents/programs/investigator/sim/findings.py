"""All that the inquiry has found. It is fit to hand in at any moment, since the budget may end at any."""

from dataclasses import dataclass, field

from ..fields import Field
from .extremes import FLAG
from .game import Game
from .ordering import ordered_rules
from .rules import Condition, Law, Rule
from .theory import Theory


@dataclass(frozen=True)
class Procedure:
    """What one command does."""

    command: str
    rules: tuple[Rule, ...]
    heading: str
    code: str
    verdicts: tuple[tuple[int, str], ...]
    doubtful: frozenset[str]
    """The variables that the rules get wrong in some trial. The empty name stands for the messages."""


@dataclass
class Findings:
    game: Game | None = None
    fields: list[Field] = field(default_factory=list)
    ranges: dict[str, range] = field(default_factory=dict)
    closing: list[Law] = field(default_factory=list)
    """What ends each step of play: generators, clamps and copies."""
    theories: list[Theory] = field(default_factory=list)
    stopped: str = ""
    """Why the inquiry ended early, if it did."""
    scratch: tuple[str, ...] = ()
    """Variables of its own, which are in no file."""

    @property
    def flags(self) -> frozenset[str]:
        return frozenset(name for name, values in self.ranges.items() if values == FLAG)

    def procedures(self) -> list[Procedure]:
        closing = tuple(Rule(Condition(), (law.effect,), law.evidence) for law in self.closing)
        return [
            Procedure(
                command=theory.lab.command,
                rules=(*ordered_rules(theory), *(closing if any(theory.lab.plans) else ())),
                heading=theory.lab.heading,
                code=theory.lab.code,
                verdicts=tuple(sorted(theory.lab.verdicts.items())),
                doubtful=frozenset(
                    name for name in theory.channels if theory.errors(name, theory.laws[name])
                ),
            )
            for theory in self.theories
        ]
