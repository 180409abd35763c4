"""A forgiving machine that tells which rules brought a result about."""

from collections.abc import Collection, Mapping
from types import MappingProxyType

from aerbench.blueprint import limits
from aerbench.blueprint.machine import Machine
from aerbench.blueprint.program import Program


class Tracer(Machine):
    def __init__(self, program: Program, steps: int = limits.MACHINE_STEPS) -> None:
        super().__init__(program.interpreter, program.commands, steps, forgiving=True)
        self.changes: list[tuple[int, frozenset[str]]] = []
        """Each rule that changed something, in turn, with the variables that it changed. `reset` keeps it."""
        self.skipped: Collection[int] = ()
        """Rules that are left out of every step."""
        self._program = program
        self._written = [
            [(name, self._shared[name].var.name) for name in program.writes(index)]
            for index in range(len(program.blueprint.rules))
        ]
        self._variables = [[variable for _, variable in written] for written in self._written]
        self._is_cheap = [
            len(variables) < 8 and all(isinstance(self._space[each], int) for each in variables)
            for variables in self._variables
        ]

    def apply(
        self,
        command: str,
        inputs: Mapping[str, str | bytes] = MappingProxyType({}),
        *,
        without: Collection[int] = (),
    ) -> list[int]:
        self.give(inputs)
        fired = []
        for index in self._commands.get(command, ()) if self.steps_left else ():
            if index in without or index in self.skipped:
                continue
            before = self._values(index)
            if self._run(self._unit.rules[index : index + 1]):
                fired.append(index)
            if (after := self._values(index)) != before:
                pairs = zip(self._written[index], before, after, strict=True)
                self.changes.append((index, frozenset(name for (name, _), old, new in pairs if old != new)))
        return fired

    def behind(self, names: Collection[str]) -> set[int]:
        """The rules in `changes` that changed these variables, or what such a rule went on to read."""
        wanted, found = set(names), set()
        for index, changed in reversed(self.changes):
            if not wanted.isdisjoint(changed):
                found.add(index)
                wanted |= self._program.reads(index)
        return found

    def _values(self, index: int) -> list[object]:
        """Copying an array is paid for in steps, or a huge one would be copied without end."""
        values = list(map(self._space.__getitem__, self._variables[index]))
        if self._is_cheap[index]:
            return values
        for place, value in enumerate(values):
            if not isinstance(value, int):
                values[place] = value[:]
                self.steps_left = max(0, self.steps_left - len(value) // 256)
        self.steps_left = max(0, self.steps_left - len(values) // 8)
        return values
