"""Builds a submission in a sandbox, and runs tests on what it leaves."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from aerbench.core.environment import Observation
from aerbench.core.files import Files, Tree, as_unix_text, is_native
from aerbench.core.sandbox import Limits, Request, View
from aerbench.core.templates import render_from
from aerbench.sandbox import open_sandbox
from aerbench.sandbox.lanes import require_a_fair_clock
from aerbench.suites.programs import limits
from aerbench.suites.programs.archives import unpacked
from aerbench.suites.programs.cases import Outcome, Test
from aerbench.suites.programs.halves import ROOM, Stage
from aerbench.suites.programs.host import with_compilers, without
from aerbench.suites.programs.running import EXECUTABLE, Runner

ARCHIVE = "submission.tar.gz"
SCRIPT = "compile.sh"
BUILD_LIMITS = Limits(memory_bytes=8 * 2**30, processes=512, file_bytes=2**30, disk_bytes=4 * 2**30)
_KEPT = ".aer-built"
_BUILD = f"""
chmod +x {SCRIPT} && ./{SCRIPT} || exit
mkdir {_KEPT} && cp -L {EXECUTABLE} {_KEPT}/ 2>/dev/null || true
"""
"""Build tools often leave a link, and links aren't carried over to the tests."""


def sources_of(submission: Tree) -> Tree:
    """Unpacked, without compiled programs, and with a `compile.sh` wherever there is a way to build it."""
    tree = submission
    if ARCHIVE in tree.files and not tree.files.keys() & {SCRIPT, "main.py"}:
        tree = unpacked(tree.files[ARCHIVE], ARCHIVE, ROOM)
    files = {name: data for name, data in tree.files.items() if not is_native(data)}
    compiled = [name for name in tree.files.keys() - files.keys() - {EXECUTABLE} if not name.endswith(".o")]
    problems = [
        f"{name} is a compiled program and was left out. Hand in source only." for name in sorted(compiled)
    ]
    if SCRIPT in files:
        files[SCRIPT] = as_unix_text(files[SCRIPT])
    elif "main.py" in files:
        files[SCRIPT] = render_from(__package__, "python.sh").encode()
    return Tree(files, (*dict.fromkeys(submission.problems + tree.problems), *problems[:3]))


class Submission:
    def __init__(
        self,
        tree: Tree,
        stage: Stage,
        hidden: tuple[Path, ...],
        seconds_left: Callable[[], float] = lambda: math.inf,
    ) -> None:
        """`seconds_left` is the episode's, for a run on the agent's behalf."""
        self.sources = sources_of(tree)
        self.problems = list(self.sources.problems)
        self.called_target = False
        self.cpu_seconds = 0.0
        self._stage, self._hidden, self._seconds_left = stage, hidden, seconds_left
        self.built = self._build(self.sources.files)
        """Empty where it doesn't build."""

    def run(self, tests: Sequence[Test]) -> list[Outcome | None]:
        """None for each test that didn't finish, and for all once it has called the target."""
        if not self.built:
            return [None] * len(tests)
        deadline = time.monotonic() + min(limits.TOTAL_SECONDS, self._seconds_left())
        with Runner(self.built, self._stage, self._hidden, self._tripwire) as runner:
            seen = runner.run(
                tests,
                most_stops=limits.MAX_STOPS,
                goes_on=lambda: not self.called_target and time.monotonic() < deadline,
            )
            self.cpu_seconds += runner.cpu_seconds()
        if self.called_target:
            self.problems.append("it calls ./target, so it earns nothing. It must work without it.")
            return [None] * len(tests)
        if unfinished := seen.count(None):
            require_a_fair_clock()
            self.problems.append(
                f"{unfinished:,} of its runs didn't finish. One may take {limits.RUN_SECONDS} s and 1 GiB, and all "
                f"{limits.TOTAL_SECONDS} s. After {limits.MAX_STOPS} have hit a limit, the rest fail."
            )
        return seen

    def _build(self, sources: Files) -> Files:
        if SCRIPT not in sources:
            self.problems.append(f"there is no main.py, {SCRIPT} or {ARCHIVE} at its top level")
            return {}
        view = with_compilers(without(self._stage.program.equivalents, View(hidden=self._hidden)))
        with closing(open_sandbox(view, BUILD_LIMITS)) as sandbox:
            sandbox.write(sources)
            result = sandbox.exec(_BUILD, seconds=min(limits.BUILD_SECONDS, self._seconds_left()))
            sandbox.stop()
            self.cpu_seconds += sandbox.cpu_seconds()
            product = sandbox.read(_KEPT, ROOM).files.get(EXECUTABLE)
            if product is not None and not (result.status or result.stopped):
                # A script may start what else was built. A native program's objects would only be ballast.
                beside = sources if is_native(product) else sandbox.read("", ROOM).files
                return {**beside, EXECUTABLE: product}
        if result.stopped:
            self.problems.append(f"its build was stopped at the {result.stopped} limit")
        elif result.status:
            self.problems.append(f"its build fails with status {result.status}: {result.build_error}")
        else:
            self.problems.append(f"its build left no ./{EXECUTABLE}")
        return {}

    def _tripwire(self, _: Request) -> Observation:
        self.called_target = True
        return Observation.refusal("target: a submission may not call the target.")
