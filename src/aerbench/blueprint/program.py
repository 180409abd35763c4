"""A built blueprint, and the two ways to build one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property

from aerbench.blueprint import limits
from aerbench.blueprint.c_text import c_text, rule_constants
from aerbench.blueprint.checker import check
from aerbench.blueprint.effects import Effects, effects_of
from aerbench.blueprint.errors import BlueprintError
from aerbench.blueprint.interpreter import Interpreter, noting, skipping
from aerbench.blueprint.library import Library
from aerbench.blueprint.machine import Machine
from aerbench.blueprint.model import Blueprint, Step
from aerbench.blueprint.python_text import stand_alone_text
from aerbench.blueprint.rig import Rig
from aerbench.blueprint.tree import Entry, Function, Unit
from aerbench.blueprint.variants import Variant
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
    kept, unit, library, problems = check(blueprint)
    return Program(kept, unit, library), problems


class Program:
    """It keeps no state between runs, so threads may share it. A rule's index is into `blueprint.rules`."""

    def __init__(self, blueprint: Blueprint, unit: Unit, library: Library) -> None:
        self.library = library
        self.fields = {field.name: field for field in blueprint.fields}
        self.blueprint = blueprint
        self.unit = unit
        self._effects: dict[int, Effects] = {}
        self._variables: dict[tuple[int, ...], list[str]] = {}
        self._upstream: dict[int, list[int]] = {}
        self.commands: dict[str, list[int]] = {}
        for index, rule in enumerate(blueprint.rules):
            self.commands.setdefault(rule.command, []).append(index)

    def __reduce__(self) -> tuple[Callable[[Blueprint], "Program"], tuple[Blueprint]]:
        return build, (self.blueprint,)

    def run(self, args: Sequence[str], files: Files, *, without: Collection[int] = ()) -> Observation:
        """Runs `main` from a fresh state. The observation's files are those that it wrote."""
        return self.interpreter.run(self._main.name, args, files, skipping(without))[0]

    def run_variant(self, variant: Variant, args: Sequence[str], files: Files, steps: int) -> Observation:
        return self.interpreter.run(self._main.name, args, files, variant.patch, steps)[0]

    def run_counted(self, args: Sequence[str], files: Files) -> tuple[Observation, int]:
        """With the steps that it took."""
        return self.interpreter.run(self._main.name, args, files, skipping(()))

    def trace(self, args: Sequence[str], files: Files) -> list[Step]:
        """The commands that the run applies, each with the inputs that it finds."""
        taken: list[Step] = []
        patch = noting(self.library.commands, self.blueprint.inputs, taken)
        self.interpreter.run(self._main.name, args, files, patch)
        return taken

    def machine(self, steps: int = limits.MACHINE_STEPS, *, forgiving: bool = False) -> Machine:
        return Machine(self.interpreter, self.commands, steps, forgiving)

    def rig(self) -> Rig:
        return Rig(self.interpreter)

    def to_python(self) -> str:
        """A stand-alone program, with the command line of the native target."""
        return stand_alone_text(self.interpreter.text, self._main)

    def to_c(self, constants: Sequence[int] | None = None) -> str:
        """C99 source. `constants` takes the place of `Program.constants`, and changes nothing else."""
        return c_text(self.unit, self._main, constants)

    @property
    def constants(self) -> tuple[int, ...]:
        """The table from which the C text reads the integer literals of the rules."""
        return tuple(constant for _, constants in self.constants_by_rule for constant in constants)

    @property
    def constants_by_rule(self) -> list[tuple[str, tuple[int, ...]]]:
        """That table, cut where each rule begins, with the rule's name."""
        rules = zip(self.unit.rules, self.blueprint.rules, strict=True)
        names = {entry.function.name: rule.name for entry, rule in rules}
        return [(names[name], each) for name, each in rule_constants(self.unit).items() if name in names]

    def reads(self, rule_index: int) -> frozenset[str]:
        """The fields and inputs that the rule's `when` or `do` may read."""
        return self.effects(rule_index).reads

    def writes(self, rule_index: int) -> frozenset[str]:
        return self.effects(rule_index).writes

    def variables_of(self, rules: tuple[int, ...]) -> list[str]:
        """All that these rules may read or write."""
        if rules not in self._variables:
            self._variables[rules] = sorted({name for i in rules for name in self.reads(i) | self.writes(i)})
        return self._variables[rules]

    def prints(self, rule_index: int) -> bool:
        return self.effects(rule_index).prints

    @cached_property
    def beside_rules(self) -> Effects:
        """Of all the code that a run reaches without going through a rule."""
        return self._of_main_without(self.unit.rules)

    @cached_property
    def beside_rules_and_codecs(self) -> Effects:
        return self._of_main_without((*self.unit.rules, *self.unit.loaders, *self.unit.storers))

    def _of_main_without(self, entries: Sequence[Entry]) -> Effects:
        emptied = {entry.function.name: replace(entry.function, body=()) for entry in entries}
        return effects_of(self._main, {**self.functions, **emptied})

    @cached_property
    def codec_calls(self) -> frozenset[str]:
        return frozenset().union(
            *(effects_of(self.functions[name], self.functions).calls for name in ("load", "store"))
        )

    def upstream(self, rule_index: int) -> list[int]:
        """The rules of its command, in order, that alone decide how one step leaves the variables that it writes."""
        if rule_index not in self._upstream:
            wanted, found = set(self.writes(rule_index)), []
            for index in reversed(self.commands[self.blueprint.rules[rule_index].command]):
                if index == rule_index or not wanted.isdisjoint(self.writes(index)):
                    found.append(index)
                    wanted |= self.reads(index)
            self._upstream[rule_index] = found[::-1]
        return self._upstream[rule_index]

    def effects(self, index: int) -> Effects:
        if index not in self._effects:
            self._effects[index] = effects_of(self.unit.rules[index].function, self.functions)
        return self._effects[index]

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {function.name: function for function in self.unit.functions}

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self.unit)

    @property
    def _main(self) -> Function:
        if self.unit.main is None:
            raise BlueprintError("functions: there is no main(). Define one, or run it with machine().")
        return self.unit.main
