"""Runs generated Python in a namespace of its own, on files in memory."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from types import CodeType
from typing import Any

from aerbench.blueprint.model import Step
from aerbench.blueprint.python_text import patch_text, program_text, runtime_text
from aerbench.blueprint.runtime import RUN_STEPS
from aerbench.blueprint.tree import Function, Unit
from aerbench.core.environment import Observation
from aerbench.core.files import Files

_BATCH = 8

Namespace = dict[str, Any]
"""The globals of the runtime and of one program: its whole state."""
Patch = Callable[[Namespace, Unit], Namespace]
"""Gives the globals that are replaced for one run."""


class MemoryDisk:
    """Behaves as `runtime_io.Disk` would in a folder that holds `files`."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.written: dict[str, bytes] = {}
        self.folders = {folder for name in files for folder in _folders_of(name)}

    def exists(self, path: bytes) -> bool:
        return path.decode() in self.written or path.decode() in self.files

    def read(self, path: bytes) -> bytes:
        return (self.written if path.decode() in self.written else self.files)[path.decode()]

    def write(self, path: bytes, data: bytes) -> None:
        name = path.decode()
        folders = _folders_of(name)
        if name in self.folders or any(each in self.written or each in self.files for each in folders):
            raise FileExistsError(name)
        self.folders.update(folders)
        self.written[name] = data


def _folders_of(name: str) -> list[str]:
    return [name[:index] for index, letter in enumerate(name) if letter == "/"] if "/" in name else []


@cache
def _runtime() -> CodeType:
    return compile(runtime_text(), "<blueprint runtime>", "exec", dont_inherit=True)


def _compiled(text: str) -> list[CodeType]:
    """In batches, as the compiler needs hundreds of bytes for each character that it holds at once."""
    parts = text.split("\n\n\n")
    batches = ["\n".join(parts[at : at + _BATCH]) for at in range(0, len(parts), _BATCH)]
    return [compile(batch, "<blueprint>", "exec", dont_inherit=True) for batch in batches]


class Interpreter:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.text = program_text(unit)
        self._code = _compiled(self.text)
        self._idle: list[Namespace] = []
        """Namespaces between runs. Reusing one keeps CPython's specialised bytecode valid."""

    def namespace(self) -> Namespace:
        space: Namespace = {"__name__": "blueprint"}
        for code in (_runtime(), *self._code):
            exec(code, space)
        space["disk"] = MemoryDisk({})
        space["reset"]()
        return space

    def run(
        self, main: str, args: Sequence[str], files: Files, patch: Patch, steps: int = RUN_STEPS
    ) -> tuple[Observation, int]:
        """With the steps that it took."""
        try:
            space = self._idle.pop()
        except IndexError:
            space = self.namespace()
        changed = patch(space, self.unit)
        originals = {name: space.get(name) for name in changed}
        disk, output = MemoryDisk(files), bytearray()
        arguments = [each.encode(errors="surrogateescape") for each in args]
        space.update(changed, steps=steps, disk=disk, output=output, arguments=arguments)
        status, message = space["outcome"](space[main])
        taken = steps - space["steps"]
        space.update(originals)
        space["reset"]()
        self._idle.append(space)
        return Observation(bytes(output), message, status, disk.written), taken


def skipping(rules: Collection[int]) -> Patch:
    return lambda _, unit: {unit.rules[index].function.name: bool for index in rules}


def compiled_patch(functions: Sequence[Function], order: Mapping[int, int]) -> Patch:
    """Other functions under the same names, and for some rules another rule in their turn."""
    code = compile(patch_text(functions), "<variant>", "exec", dont_inherit=True)

    def patch(space: Namespace, unit: Unit) -> Namespace:
        changed = {
            unit.rules[turn].function.name: space[unit.rules[rule].function.name]
            for turn, rule in order.items()
        }
        exec(code, space, changed)
        return changed

    return patch


def noting(appliers: Mapping[bytes, str], inputs: Sequence[str], taken: list[Step]) -> Patch:
    """Adds to `taken` each step that the run takes."""

    def note(space: Namespace, command: bytes, apply: Callable[[], None]) -> None:
        taken.append(Step(command.decode(), {name: bytes(space[f"g_{name}"]) for name in inputs}))
        apply()

    return lambda space, _: {
        name: partial(note, space, command, space[name]) for command, name in appliers.items()
    }
