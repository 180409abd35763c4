"""A sandbox in which a program's source is built, changed and built again."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from shlex import quote

from aerbench.core.files import Files, into
from aerbench.core.sandbox import WORKSPACE, Result, View
from aerbench.core.templates import render_from
from aerbench.sandbox import open_sandbox
from aerbench.suites.programs.halves import ROOM
from aerbench.suites.programs.host import search_path, with_compilers
from aerbench.suites.programs.recipe import SOURCE, Recipe
from aerbench.suites.programs.submission import BUILD_LIMITS

TOOLS = ".tools"
_COMPILERS = ("cc", "gcc", "c99", "clang", "c++", "g++", "clang++")
_PRODUCT = ".product"
_SECONDS = 60
_UNOPTIMISED = {"OPT_LEVEL": "0", "LTO": "off", "STRIP": "none", "CODEGEN_UNITS": "16", "INCREMENTAL": "true"}


@dataclass(frozen=True)
class Flavour:
    """An unoptimised build. Stand-ins for the compilers add these flags, so it works with any build system."""

    flags: str = ""
    link_flags: str = ""
    rust_flags: str = ""
    files: Files = field(default_factory=dict)
    """Beside the stand-ins."""

    def view(self) -> View:
        found = {name: shutil.which(name, path=search_path()) for name in _COMPILERS}
        scripts = {
            name: render_from(__package__, "compiler.sh.j2", real=real, flavour=self)
            for name, real in found.items()
            if real
        }
        scripts |= {"strip": "#!/bin/sh\n", "rustc-wrapper": f'#!/bin/sh\nexec "$@" {self.rust_flags}\n'}
        environment = {f"CARGO_PROFILE_RELEASE_{name}": value for name, value in _UNOPTIMISED.items()}
        environment |= {
            "PATH": f"{WORKSPACE}/{TOOLS}",
            "RUSTC_WORKSPACE_WRAPPER": f"{WORKSPACE}/{TOOLS}/rustc-wrapper",
        }
        files = {**self.files, **{name: text.encode() for name, text in scripts.items()}}
        return View(fixed=into(TOOLS, files), environment=environment)


class Workshop:
    def __init__(self, source: Files, recipe: Recipe, flavour: Flavour | None = None) -> None:
        """Without a flavour it builds as upstream does."""
        self.recipe = recipe
        self._source = source
        self.sandbox = open_sandbox(with_compilers(flavour.view() if flavour else View()), BUILD_LIMITS)
        self.sandbox.write(into(SOURCE, source))

    def close(self) -> None:
        self.sandbox.close()

    def build(self, seconds: float) -> Result:
        return self._run(self.recipe.from_scratch, seconds)

    def do(self, step: str, seconds: float = _SECONDS) -> Result:
        return self._run(self.recipe.script(step), seconds)

    def product(self, *, stripped: bool = True) -> bytes | None:
        """The executable as it now stands."""
        copy = "objcopy --strip-all -R .comment -R .note.gnu.build-id" if stripped else "cp -L"
        kept = f"{WORKSPACE}/{_PRODUCT}"
        self.do(f"rm -rf {kept}; mkdir {kept}; {copy} ./{quote(self.recipe.executable)} {kept}/program")
        return self.sandbox.read(_PRODUCT, ROOM).files.get("program")

    @contextmanager
    def changed(self, files: Mapping[str, bytes], seconds: float) -> Iterator[bytes | None]:
        """The executable with these files in place of the source's, or None if it then fails to build."""
        self.sandbox.write(into(SOURCE, files))
        yield None if self.do(self.recipe.build, seconds).status else self.product()
        self.sandbox.write(into(SOURCE, {name: self._source[name] for name in files}))

    def _run(self, script: str, seconds: float) -> Result:
        result = self.sandbox.exec(script, seconds=seconds)
        self.sandbox.stop()
        return result
