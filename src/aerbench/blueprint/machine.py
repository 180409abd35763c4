"""Runs a blueprint's fields and rules without a `main`."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from aerbench.blueprint import limits
from aerbench.blueprint.errors import Fault
from aerbench.blueprint.interpreter import Interpreter, MemoryDisk
from aerbench.blueprint.runtime import OUT_OF_STEPS, wrap
from aerbench.blueprint.tree import Entry, Type

_FAULT_STEPS = 20
"""What catching and recording a fault is worth, so that a flood of faults is bounded too."""
_STEPS_PER_ITEM = 32


class Machine:
    """One state of a program. `steps_left` is for its whole life, and `reset` doesn't renew it.

    A forgiving machine raises no `Fault`. It abandons the rule or codec where it stands, notes the message
    in `faults`, and goes on.
    """

    def __init__(
        self, interpreter: Interpreter, commands: Mapping[str, Sequence[int]], steps: int, forgiving: bool
    ) -> None:
        self.steps_left = steps
        self.faults: list[str] = []
        self._forgiving = forgiving
        self._unit = interpreter.unit
        self._commands = commands
        self._shared = {each.name: each for each in self._unit.shared}
        self._space = space = interpreter.namespace()
        self._errors = (space["Trap"], space["Exit"], *space["CAUSES"])
        self._noted: set[str] = set()
        self._endless: set[str] = set()
        self._entry_steps = limits.ENTRY_STEPS

    def __getitem__(self, name: str) -> Any:
        """A field's integer, a copy of an array field's list, or an input's bytes."""
        var = self._shared[name].var
        value = self._space[var.name]
        if var.type is Type.INT:
            return int(value)
        return bytes(value) if var.type is Type.BYTES else list(map(int, value))

    def __setitem__(self, name: str, value: int | Sequence[int] | str) -> None:
        shared = self._shared[name]
        kind = shared.var.type
        items = value.encode(errors="surrogateescape") if isinstance(value, str) else value
        if isinstance(items, int) and kind is Type.INT:
            self._space[shared.var.name] = wrap(items)
        elif isinstance(items, bytes | bytearray) and kind is Type.BYTES:
            self._space[shared.var.name] = self._space["Bytes"](items)
        elif not isinstance(items, int) and kind is Type.LIST and len(items) == shared.count:
            self._space[shared.var.name] = list(map(wrap, items))
        else:
            raise ValueError(f"{name} holds {kind.value}" + f", {shared.count} long" * bool(shared.count))

    @property
    def output(self) -> bytes:
        """What the rules have printed since the last `reset`."""
        return bytes(self._space["output"])

    def reset(self) -> None:
        """Puts fields and inputs back to their start. Keeps `faults`, `steps_left` and what is skipped."""
        self._space["reset"]()
        self._space.update(output=bytearray(), disk=MemoryDisk({}))

    def load(self, data: bytes) -> None:
        self._run(self._unit.loaders, data)

    def store(self, data: bytes) -> bytes:
        result = bytearray(data)
        self._run(self._unit.storers, result)
        return bytes(result)

    def give(self, inputs: Mapping[str, str | bytes]) -> None:
        """An input that isn't given keeps its value, and one that the blueprint doesn't declare is ignored."""
        for name, text in inputs.items():
            if name in self._shared and self._shared[name].var.type is Type.BYTES:
                self[name] = text

    def apply(
        self,
        command: str,
        inputs: Mapping[str, str | bytes] = MappingProxyType({}),
        *,
        without: Collection[int] = (),
    ) -> list[int]:
        """Runs the command's rules, and gives the indices of those that fired and ran to their end."""
        self.give(inputs)
        indices = [index for index in self._commands.get(command, ()) if index not in without]
        rules = self._unit.rules
        return [indices[place] for place in self._run([rules[index] for index in indices])]

    def _run(self, entries: Sequence[Entry], *args: bytes | bytearray) -> list[int]:
        """Runs each entry, and gives the places of those that returned true."""
        space, fired = self._space, []
        for place, entry in enumerate(entries):
            name, allowed = entry.function.name, self.steps_left
            if name in self._endless:
                continue
            if self._forgiving:
                allowed = min(allowed, self._entry_steps + _STEPS_PER_ITEM * (entry.items - 1))
            space["steps"] = left = allowed - entry.cost
            try:
                if left < 0:
                    raise space["Trap"](OUT_OF_STEPS)
                if space[name](*args):
                    fired.append(place)
            except self._errors as error:
                self.steps_left = max(0, self.steps_left - allowed + max(space["steps"], 0) - _FAULT_STEPS)
                self._fault(entry, error)
            else:
                self.steps_left -= allowed - space["steps"]
        return fired

    def _fault(self, entry: Entry, error: Exception) -> None:
        if isinstance(error, self._space["Exit"]):
            cause = f"it called fail({error.args[0]})"
        else:
            cause = self._space["cause_of"](error)
        if cause == OUT_OF_STEPS and not self.steps_left:
            cause += " in all"
        message = f"{entry.label}: {cause}"
        if not self._forgiving:
            raise Fault(message) from None
        if self._space["steps"] < 0:
            self._endless.add(entry.function.name)
        if len(self._endless) >= limits.ENDLESS_ENTRIES:
            self._entry_steps = limits.SHORT_ENTRY_STEPS
        if message not in self._noted:
            self._noted.add(message)
            self.faults.append(message)
