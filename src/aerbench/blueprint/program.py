"""A built blueprint, and the two ways to build one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from aerbench.blueprint import limits
from aerbench.blueprint.c_text import c_text, rule_constants
from aerbench.blueprint.checker import check
from aerbench.blueprint.effects import Effects, effects_of
from aerbench.blueprint.errors import BlueprintError
from aerbench.blueprint.interpreter import Interpreter
from aerbench.blueprint.machine import Machine
from aerbench.blueprint.model import Blueprint
from aerbench.blueprint.python_text import stand_alone_text
from aerbench.blueprint.tree import Function, Unit
from aerbench.core.environment import Observation
from aerbench.core.files import Files

_PROBLEMS_SHOWN = 10


def build(blueprint: Blueprint) -> "Program":
    program, problems = build_leniently(blueprint)
    if problems:
        more = [f"... and {len(problems) - _PROBLEMS_SHOWN:,} more."] * (len(problems) > _PROBLEMS_SHOWN)
        raise BlueprintError("\n".join(problems[:_PROBLEMS_SHOWN] + more))
    return program


def build_leniently(blueprint: Blueprint) -> tuple["Program", list[str]]:
    """Drops each broken field, rule or function, and whatever needs it, with a message for each."""
    kept, unit, problems = check(blueprint)
    return Program(kept, unit), problems


class Program:
    """It keeps no state between runs, so threads may share it. A rule's index is into `blueprint.rules`."""

    def __init__(self, blueprint: Blueprint, unit: Unit) -> None:
        self.blueprint = blueprint
        self._unit = unit
        self._effects: dict[int, Effects] = {}
        self._upstream: dict[int, list[int]] = {}
        self._commands: dict[str, list[int]] = defaultdict(list)
        for index, rule in enumerate(blueprint.rules):
            self._commands[rule.command].append(index)

    def __reduce__(self) -> tuple[Callable[[Blueprint], "Program"], tuple[Blueprint]]:
        return build, (self.blueprint,)

    def run(self, args: Sequence[str], files: Files, *, without: Collection[int] = ()) -> Observation:
        """Runs `main` from a fresh state. The observation's files are those that it wrote."""
        return self._interpreter.run(self._main.name, args, files, without)

    def machine(self, steps: int = limits.MACHINE_STEPS, *, forgiving: bool = False) -> Machine:
        return Machine(self._interpreter, self._commands, steps, forgiving)

    def to_python(self) -> str:
        """A stand-alone program, with the command line of the native target."""
        return stand_alone_text(self._interpreter.text, self._main)

    def to_c(self, constants: Sequence[int] | None = None) -> str:
        """C99 source. `constants` takes the place of `Program.constants`, and changes nothing else."""
        return c_text(self._unit, self._main, constants)

    @property
    def constants(self) -> tuple[int, ...]:
        """The table from which the C text reads the integer literals of the rules."""
        return rule_constants(self._unit)

    def reads(self, rule_index: int) -> frozenset[str]:
        """The fields and inputs that the rule's `when` or `do` may read."""
        return self._effects_of(rule_index).reads

    def writes(self, rule_index: int) -> frozenset[str]:
        return self._effects_of(rule_index).writes

    def upstream(self, rule_index: int) -> list[int]:
        """The rules of its command, in order, that alone decide how one step leaves the variables that it writes."""
        if rule_index not in self._upstream:
            wanted, found = set(self.writes(rule_index)), []
            for index in reversed(self._commands[self.blueprint.rules[rule_index].command]):
                if index == rule_index or not wanted.isdisjoint(self.writes(index)):
                    found.append(index)
                    wanted |= self.reads(index)
            self._upstream[rule_index] = found[::-1]
        return self._upstream[rule_index]

    def _effects_of(self, index: int) -> Effects:
        if index not in self._effects:
            self._effects[index] = effects_of(self._unit.rules[index].function, self._functions)
        return self._effects[index]

    @cached_property
    def _functions(self) -> dict[str, Function]:
        return {function.name: function for function in self._unit.functions}

    @cached_property
    def _interpreter(self) -> Interpreter:
        return Interpreter(self._unit)

    @property
    def _main(self) -> Function:
        if self._unit.main is None:
            raise BlueprintError("functions: there is no main(). Define one, or run it with machine().")
        return self._unit.main
