"""How a program is built from its source. The gold and the perfect submission follow the same one."""

from dataclasses import dataclass

from aerbench.core.files import Files, into
from aerbench.core.templates import render_from
from aerbench.suites.programs.halves import PREFIX
from aerbench.suites.programs.submission import SCRIPT

SOURCE = "source"
"""The source's folder, in a workshop and in the perfect submission."""


@dataclass(frozen=True)
class Recipe:
    """Each step is a shell line, run in the source's folder with `$PREFIX` and `$JOBS` set."""

    system: str
    configure: str
    build: str
    install: str = ""
    """Under `$DESTDIR`. It shows which data files the program needs."""
    check: str = ""
    """Runs upstream's own tests."""
    executable: str = ""

    def script(self, *steps: str, is_fresh: bool = False) -> str:
        return render_from(
            __package__, "build.sh.j2", source=SOURCE, prefix=PREFIX, steps=steps, is_fresh=is_fresh
        )

    @property
    def from_scratch(self) -> str:
        return self.script(self.configure, self.build, is_fresh=True)

    def submission(self, source: Files) -> Files:
        ending = render_from(__package__, "keep.sh.j2", executable=self.executable)
        return {SCRIPT: (self.from_scratch + ending).encode(), **into(SOURCE, source)}
