"""The panel's screens as data, and as rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from aerbench.blueprint import Field, Rule
from aerbench.suites.archaeology.keyed.keyboard import Keyboard
from aerbench.suites.archaeology.keyed.part import Part, Variable
from aerbench.suites.archaeology.world import FULL_LEVEL

KEYBOARD = Keyboard("press", "key", ("up", "down", "left", "right", "ok", "back", "mode", "power"))
_Text = tuple[str, list[str], list[str]]
"""A rule's name, its conditions and its statements."""


@dataclass(frozen=True)
class Screen:
    name: str
    parent: str = ""
    key: str = ""
    needs: str = ""
    start: int = 0
    top: int = 0
    step: int = 0
    expert_step: int = 0
    drafted: bool = False
    volatile: bool = False
    raising: str = "up"
    lowering: str = "down"
    goes_home: bool = False
    """Leaving it leads to the first screen, and not to its parent."""


@dataclass(frozen=True)
class Mode:
    name: str
    screen: str
    about: str
    volatile: bool = False


@dataclass(frozen=True)
class Panel:
    screens: tuple[Screen, ...]
    """The first is home."""
    numbers: tuple[int, ...]
    """What `screen` holds on each."""
    modes: tuple[Mode, ...]

    def part(self) -> Part:
        rules = tuple(
            Rule(name, KEYBOARD.command, " and ".join(when) or "True", "; ".join(do))
            for name, when, do in self._texts()
        )
        return Part(tuple(self._variables()), ("at",) * self._has_many, rules, tuple(self._display()))

    @property
    def _has_many(self) -> bool:
        return len(self.screens) > 1

    def _number(self, name: str) -> int:
        return self.numbers[[screen.name for screen in self.screens].index(name)]

    def _variables(self) -> Iterator[Variable]:
        for each in self.screens:
            if each.top:
                field = Field(each.name, shown_as=each.name.title(), start=each.start)
                yield Variable(field, range(each.top + 1), "a setting")
        if self._has_many:
            yield Variable(
                Field("screen", start=self.numbers[0]), range(len(self.screens)), "the screen that is open"
            )
        if tops := [each.top for each in self.screens if each.drafted]:
            yield Variable(Field("draft"), range(max(tops) + 1), "a setting that isn't saved yet")
        yield from (Variable(Field(mode.name), range(2), mode.about) for mode in self.modes)

    def _on(self, screen: str, key: str) -> list[str]:
        return [*[f"at == {self._number(screen)}"] * self._has_many, f"key == {key!r}"]

    def _texts(self) -> Iterator[_Text]:
        if self._has_many:
            yield "locate", [], ["at = screen"]
        for screen in self.screens:
            yield from self._transitions(screen) if screen.parent else ()
            yield from self._edits(screen) if screen.top else ()
        for mode in self.modes:
            yield f"toggle_{mode.name}", self._on(mode.screen, "mode"), [f"{mode.name} = not {mode.name}"]
        resets = [f"screen = {self.numbers[0]}"] * self._has_many
        resets += [f"{each.name} = {each.start}" for each in self.screens if each.volatile]
        yield (
            "power",
            ["key == 'power'"],
            resets + [f"{mode.name} = 0" for mode in self.modes if mode.volatile],
        )

    def _transitions(self, screen: Screen) -> Iterator[_Text]:
        name = screen.name
        entering = [f"screen = {self._number(name)}", *[f"draft = {name}"] * screen.drafted]
        yield f"open_{name}", [*self._on(screen.parent, screen.key), *filter(None, [screen.needs])], entering
        leaving = f"screen = {self.numbers[0] if screen.goes_home else self._number(screen.parent)}"
        yield f"leave_{name}", self._on(name, "back"), [leaving]
        if screen.drafted:
            yield f"save_{name}", self._on(name, "ok"), [f"{name} = draft", leaving]

    def _edits(self, screen: Screen) -> Iterator[_Text]:
        name, edited = screen.name, "draft" if screen.drafted else screen.name
        by_mode = [("", ["not expert"], screen.step), ("_expertly", ["expert"], screen.expert_step)]
        for manner, needs, step in by_mode if screen.expert_step else [("", [], screen.step)]:
            up, down = (self._on(name, key) + needs for key in (screen.raising, screen.lowering))
            yield f"raise_{name}{manner}", up, [f"{edited} = min({edited} + {step}, {screen.top})"]
            yield f"lower_{name}{manner}", down, [f"{edited} = max({edited} - {step}, 0)"]

    def _display(self) -> Iterator[str]:
        for screen, number in zip(self.screens, self.numbers, strict=True):
            value = f", {'draft' if screen.drafted else screen.name}" * bool(screen.top)
            yield f"if screen == {number}: " * self._has_many + f"print('[{screen.name.title()}]'{value})"


@cache
def base_panel(level: int) -> Panel:
    base = yaml.load(files(__package__).joinpath("base.yaml").read_bytes(), yaml.CSafeLoader)
    screens = tuple(Screen(**entry) for entry in base["screens"] if entry.pop("level", FULL_LEVEL) <= level)
    modes = tuple(Mode(**entry) for entry in base["modes"] if level >= FULL_LEVEL)
    return Panel(screens, tuple(range(len(screens))), modes)
