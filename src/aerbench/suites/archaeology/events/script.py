"""The engine's events as data, and as rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from aerbench.blueprint import Field, Rule
from aerbench.suites.archaeology.keyed.keyboard import Keyboard
from aerbench.suites.archaeology.keyed.part import Part, Variable
from aerbench.suites.archaeology.world import FULL_LEVEL

KEYBOARD = Keyboard("post", "signal", ("dawn", "dusk", "knock", "bell", "storm", "market", "patrol", "coach"))
_CEILING = 200


@dataclass(frozen=True)
class Event:
    name: str
    says: str
    signal: str = ""
    """Empty for a sequel."""
    needs: tuple[str, ...] = ()
    adds: Mapping[str, int] = field(default_factory=dict)
    sets: Mapping[str, int] = field(default_factory=dict)
    once: bool = False
    then: str = ""


@dataclass(frozen=True)
class Script:
    counters: tuple[Variable, ...]
    flags: tuple[Variable, ...]
    sequels: tuple[Event, ...]
    """Each one's place, from 1, is its number in `pending`."""
    events: tuple[Event, ...]
    """In order of priority."""

    def part(self) -> Part:
        once = [
            Variable(Field(f"had_{event.name}"), range(2), f"1 once `{event.name}` has fired")
            for event in self.events
            if event.once
        ]
        pending = Variable(Field("pending"), range(len(self.sequels) + 1), "the sequel that is due, or 0")
        variables = (*self.counters, *self.flags, *once, *[pending] * bool(self.sequels))
        rules = tuple(Rule(name, KEYBOARD.command, *text) for name, text in self._texts())
        return Part(variables, ("fired", *["due"] * bool(self.sequels)), rules)

    def _texts(self) -> Iterator[tuple[str, tuple[str, str]]]:
        """A rule mentions `fired` only where that matters, so that few near misses need a proof."""
        yield "listen", ("True", "fired = False" + "; due = pending; pending = 0" * bool(self.sequels))
        for number, sequel in enumerate(self.sequels, 1):
            yield sequel.name, (f"due == {number}", "; ".join(self._effects(sequel)))
        for event in self.events:
            first, *_, last = [each for each in self.events if each.signal == event.signal] * 2
            when = [f"signal == {event.signal!r}", *["due == 0"] * bool(self.sequels), *event.needs]
            when += [f"not had_{event.name}"] * event.once + ["not fired"] * (event is not first)
            do = [*self._effects(event), *["fired = True"] * (event is not last)]
            yield event.name, (" and ".join(when), "; ".join(do))
        for counter in self.counters:
            name = counter.field.name
            yield f"limit_{name}", ("True", f"{name} = clamp({name}, 0, {counter.values[-1]})")

    def _effects(self, event: Event) -> Iterator[str]:
        yield from (f"{name} {'+' if by > 0 else '-'}= {abs(by)}" for name, by in event.adds.items())
        yield from (f"{name} = {value}" for name, value in event.sets.items())
        yield from [f"had_{event.name} = 1"] * event.once
        yield from (f"pending = {n}" for n, each in enumerate(self.sequels, 1) if each.name == event.then)
        yield f"print({event.says!r})"


@cache
def base_script(level: int) -> Script:
    base = yaml.load(files(__package__).joinpath("base.yaml").read_bytes(), yaml.CSafeLoader)
    kept = {
        kind: [entry for entry in entries if entry.pop("level", FULL_LEVEL) <= level]
        for kind, entries in base.items()
    }
    known = {entry["name"] for entries in kept.values() for entry in entries}

    def variable(entry: dict[str, Any], top: int) -> Variable:
        about = entry.pop("about")
        return Variable(Field(**entry), range(top + 1), about)

    def event(entry: dict[str, Any]) -> Event:
        whole = Event(**entry)
        return replace(
            whole,
            needs=tuple(need for need in whole.needs if subject_of(need) in known),
            adds={name: amount for name, amount in whole.adds.items() if name in known},
            then=whole.then if whole.then in known else "",
        )

    return Script(
        tuple(variable(entry, _CEILING) for entry in kept["counters"]),
        tuple(variable(entry, 1) for entry in kept["flags"]),
        tuple(map(event, kept["sequels"])),
        tuple(map(event, kept["events"])),
    )


def subject_of(need: str) -> str:
    return need.removeprefix("not ").split()[0]
