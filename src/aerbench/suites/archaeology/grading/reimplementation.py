"""Builds and runs a submission's program, in sandboxes that hold nothing but it and one test's input."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from aerbench.core.environment import Observation
from aerbench.core.files import Files, as_unix_text, into, is_native, under
from aerbench.core.invocation import TARGET, Invocation
from aerbench.core.sandbox import WORKSPACE, Limits, Request, Result, Sandbox, View
from aerbench.core.task import SUBMISSION
from aerbench.sandbox import open_sandbox
from aerbench.sandbox.lanes import Lanes, require_a_fair_clock

FOLDER = "reimplementation"
BUILD_SECONDS = 20
RUN_SECONDS = 3
TOTAL_SECONDS = 60
_STOPS_PER_COMMAND = 2
"""After so many runs of one command hit a limit, all its runs fail, so an endless program is graded quickly."""
_HOME = f"{SUBMISSION}/{FOLDER}"
_LIMITS = Limits(memory_bytes=2**30, processes=64, file_bytes=2**26, disk_bytes=2**28)
_CACHES = (".pyc", ".o")
_COMPILE_MAIN = "python3 -I -m compileall -qb main.py >&2"
"""Once, since the tests' folder is read-only and Python would otherwise compile it anew for each test."""
_COMPILE_MODULES = "{ python3 -I -m compileall -qq --invalidation-mode unchecked-hash . || true; }"
_COMPILE_OTHER = (
    "bash compile.sh && if [ -L executable ]; then cp -L executable .copy && mv .copy executable; fi"
)
"""Build tools often leave a link, and links aren't carried over to the tests."""


class Reimplementation:
    """It sits at the same path as in the agent's workspace, beside a `./target` that only notes who calls it."""

    def __init__(
        self,
        submission: Files,
        hidden: tuple[Path, ...],
        seconds_left: Callable[[], float] = lambda: math.inf,
    ) -> None:
        """`seconds_left` is the episode's, for a run on the agent's behalf."""
        self._seconds_left = seconds_left
        self.problems: list[str] = []
        self.called_target = False
        self.cpu_seconds = 0.0
        self._was_late = False
        self._hidden = hidden
        self._lock = threading.Lock()
        self._stops: Counter[tuple[str, ...]] = Counter()
        self._program: tuple[str, ...] = ()
        self._files = self._sources(under(FOLDER, submission))
        self._prepare()
        self._deadline = time.monotonic() + TOTAL_SECONDS

    @property
    def can_run(self) -> bool:
        return bool(self._program)

    def try_out(self) -> None:
        """Runs it on no input, so that what it says can be reported without giving away a hidden test."""
        if not self.can_run:
            return
        with self._sandbox(self._files) as sandbox:
            result = sandbox.run(self._program, {}, seconds=min(RUN_SECONDS, self._seconds_left()))
        if result.stopped:
            self._note(f"run with no arguments, it {self._stopped(result, RUN_SECONDS)}")
        elif result.status != 2:
            self._note(
                f"run with no arguments, it exits with {result.status}, not 2{_said(result.last_words)}"
            )

    def run(self, invocations: Sequence[Invocation]) -> list[Observation | None]:
        """None for each run that didn't finish, and for every run once it has called the target."""
        if not self.can_run:
            return [None] * len(invocations)
        with Lanes(partial(self._open, self._files)) as lanes:
            seen = lanes.map(self._run_one, invocations)
            self.cpu_seconds += sum(sandbox.cpu_seconds() for sandbox in lanes.sandboxes)
        return [
            None if self._has_failed(call) else result for call, result in zip(invocations, seen, strict=True)
        ]

    def _run_one(self, sandbox: Sandbox, invocation: Invocation) -> Observation | None:
        if self._has_failed(invocation) or not self._seconds_left():
            return None
        if time.monotonic() > self._deadline:
            self._was_late = True
            self._note(f"its runs took more than {TOTAL_SECONDS} s in all, so the rest failed")
            return None
        observation, result = invocation.run(
            sandbox, self._program, seconds=min(RUN_SECONDS, self._seconds_left())
        )
        if not result.stopped:
            return observation
        self._note(f"on `{' '.join(invocation.args[:1])}` it {self._stopped(result, RUN_SECONDS)}")
        with self._lock:
            self._stops[invocation.args[:1]] += 1
        return None

    def require_a_fair_clock(self) -> None:
        if self._was_late:
            require_a_fair_clock()

    def _has_failed(self, invocation: Invocation) -> bool:
        return self.called_target or self._stops[invocation.args[:1]] >= _STOPS_PER_COMMAND

    def _sources(self, files: Files) -> dict[str, bytes]:
        sources = {}
        for name, data in files.items():
            if name.endswith(_CACHES) or (name == "executable" and is_native(data)):
                continue
            if is_native(data):
                self._note(f"{name} is a compiled program and was left out. Hand in source only.")
            else:
                sources[name] = data if b"\0" in data else as_unix_text(data)
        return sources

    def _prepare(self) -> None:
        if "main.py" in self._files:
            modules = any(name.endswith(".py") for name in self._files.keys() - {"main.py"})
            script = f"{_COMPILE_MAIN} && {_COMPILE_MODULES}" if modules else _COMPILE_MAIN
            self._build("main.py", script, "main.pyc", "python3")
        elif "compile.sh" in self._files:
            self._build("compile.sh", _COMPILE_OTHER, "executable")
        else:
            self._note("there is no main.py and no compile.sh")

    def _build(self, source: str, script: str, product: str, *interpreter: str) -> None:
        with self._sandbox({}) as sandbox:
            sandbox.write(into(_HOME, self._files))
            result = sandbox.exec(f"cd {_HOME} && {script}", seconds=min(BUILD_SECONDS, self._seconds_left()))
            sandbox.stop()
            built = sandbox.read(_HOME)
        if result.stopped:
            self._note(f"building {source} {self._stopped(result, BUILD_SECONDS)}")
        elif result.status:
            self._note(f"building {source} fails with status {result.status}{_said(result.build_error)}")
        elif product not in built.files:
            self._note("; ".join([f"building {source} left no ./{product}", *built.problems[:1]]))
        else:
            self._files, self._program = dict(built.files), (*interpreter, f"{WORKSPACE}/{_HOME}/{product}")

    @contextmanager
    def _sandbox(self, files: Files) -> Iterator[Sandbox]:
        with closing(self._open(files)) as sandbox:
            yield sandbox
            self.cpu_seconds += sandbox.cpu_seconds()

    def _open(self, files: Files) -> Sandbox:
        sandbox = open_sandbox(
            View(commands=(TARGET,), fixed=into(_HOME, files), hidden=self._hidden), _LIMITS
        )
        sandbox.expose(self._tripwire)
        return sandbox

    def _tripwire(self, _: Request) -> Observation:
        self.called_target = True
        self._note("it calls ./target, so it earns nothing. It must work without it.")
        return Observation.refusal("target: a reimplementation may not call the target.")

    def _stopped(self, result: Result, seconds: int) -> str:
        if result.stopped == "memory":
            return f"used more than {_LIMITS.memory_bytes // 2**20} MiB of memory"
        self._was_late = True
        return f"didn't end within {seconds} s"

    def _note(self, text: str) -> None:
        with self._lock:
            if (problem := f"{FOLDER}: {text}") not in self.problems:
                self.problems.append(problem)


def _said(words: str) -> str:
    return words and f": {words}"
