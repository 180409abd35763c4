"""Runs chosen rules of a trusted program from a chosen state, as fast as the interpreter can."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from aerbench.blueprint.interpreter import Interpreter, Patch
from aerbench.blueprint.tree import Type

State = Mapping[str, Any]
"""Fields and inputs, by their names in the blueprint."""
_STEPS = 100_000


@dataclass(frozen=True)
class Outcome:
    state: State
    """Of the variables that were asked for."""
    output: bytes
    faulted: bool


class Rig:
    """Unlike a machine it keeps no account of steps or faults, and each run starts from the state that it is given."""

    def __init__(self, interpreter: Interpreter) -> None:
        self.fired: list[int] = []
        """The rules that fired in the last run."""
        self._unit = unit = interpreter.unit
        self._space = space = interpreter.namespace()
        self._errors = (space["Trap"], space["Exit"], *space["CAUSES"])
        self._rules = [entry.function.name for entry in unit.rules]
        self._variables = {each.name: each.var.name for each in unit.shared}
        self._arrays = {each.name: each.var.type for each in unit.shared if each.var.type is not Type.INT}

    def loaded(self, file: bytes) -> State:
        self._space["reset"]()
        self._space["steps"] = self._space["RUN_STEPS"]
        self._space["load"](file)
        return self._read(self._variables)

    def run(
        self, state: State, rules: Sequence[int], wanted: Collection[str], patch: Patch | None = None
    ) -> Outcome:
        """`state` must hold every variable that these rules use."""
        space, variables = self._space, self._variables
        space.update(zip(map(variables.__getitem__, state), state.values(), strict=True))
        for name in self._arrays.keys() & state.keys():
            value = state[name].encode() if isinstance(state[name], str) else state[name]
            space[variables[name]] = list(value) if self._arrays[name] is Type.LIST else space["Bytes"](value)
        changed = patch(space, self._unit) if patch else _NOTHING
        originals = {name: space.get(name) for name in changed}
        space.update(changed, steps=_STEPS, output=bytearray())
        self.fired, names, faulted = [], self._rules, False
        try:
            self.fired = [index for index in rules if space[names[index]]()]
        except self._errors:
            faulted = True
        space.update(originals)
        return Outcome(self._read(wanted), bytes(space["output"]), faulted)

    def stored(self, file: bytes, names: Collection[str]) -> bytes:
        """The file with these fields, as the last run left them, written over it. No checksum is mended."""
        result, self._space["steps"] = bytearray(file), self._space["RUN_STEPS"]
        for name in names:
            if storer := self._space.get(f"store_{name}"):
                storer(result)
        return bytes(result)

    def can_store(self, name: str, value: int, blank: bytes) -> bool:
        """Whether a field that isn't an array comes back from a file as this value."""
        self.run({name: value}, (), ())
        self._space[f"load_{name}"](self.stored(blank, [name]))
        return bool(self._space[self._variables[name]] == value)

    def _read(self, names: Collection[str]) -> dict[str, Any]:
        """An array isn't copied, as the next run replaces it."""
        return dict(
            zip(names, map(self._space.__getitem__, map(self._variables.__getitem__, names)), strict=True)
        )


_NOTHING: Mapping[str, Any] = MappingProxyType({})
