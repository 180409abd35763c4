"""Runs one blueprint in the interpreter, as a native program and as stand-alone Python."""

import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from aerbench.blueprint import Blueprint, build
from aerbench.core.environment import Observation
from aerbench.core.files import Files, read_tree, write_tree
from aerbench.sandbox.compiler import compile_c

STRICT = ("-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror")


class BackEnds:
    def __init__(self, blueprint: Blueprint, folder: Path) -> None:
        self.program = build(blueprint)
        self.folder = folder
        self.native = folder / "native"
        self.native.write_bytes(compile_c(self.program.to_c(), flags=STRICT))
        self.native.chmod(0o755)
        self.script = folder / "main.py"
        self.script.write_text(self.program.to_python())

    def run(self, args: Sequence[str], files: Files | None = None, *, script: bool = True) -> Observation:
        """The interpreter's observation, once the others have been seen to agree with it."""
        files = files or {}
        seen = self.program.run(args, files)
        whole = replace(seen, files={**files, **seen.files})
        assert self.execute([str(self.native), *args], files) == whole
        if script:
            assert self.execute([sys.executable, "-IS", "-Werror", str(self.script), *args], files) == whole
        return seen

    def execute(self, command: Sequence[str], files: Files) -> Observation:
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            write_tree(Path(name), files)
            done = subprocess.run(command, cwd=name, capture_output=True, timeout=60, check=False)
            return Observation(done.stdout, done.stderr, done.returncode, read_tree(Path(name)).files)


def batch(bodies: Sequence[str], base: Blueprint = Blueprint()) -> Blueprint:  # noqa: B008
    """One program for many cases, to be compiled once. Its first argument is the index of a body to run."""
    cases = [f"def case_{n}():\n{textwrap.indent(body, '    ')}\n" for n, body in enumerate(bodies)]
    calls = [f"    if int(arg(0)) == {n}: return case_{n}()\n" for n in range(len(bodies))]
    return replace(base, functions="".join([base.functions, *cases, "def main():\n", *calls]))


def script(body: str, functions: str = "") -> Blueprint:
    return Blueprint(functions=f"{functions}\ndef main():\n{textwrap.indent(body, '    ')}\n")
