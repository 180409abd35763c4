"""Runs tests on a program, in sandboxes that hold nothing but it and one test's input."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from aerbench.core.files import Files, into
from aerbench.core.invocation import RELAY, TARGET
from aerbench.core.sandbox import WORKSPACE, Handler, Limits, Sandbox, Start, View
from aerbench.sandbox import open_sandbox
from aerbench.sandbox.lanes import Lanes
from aerbench.suites.programs import limits
from aerbench.suites.programs.cases import Outcome, Reply, Test
from aerbench.suites.programs.halves import INSTALLED, Stage
from aerbench.suites.programs.host import require_sealing, without

EXECUTABLE = "executable"
FOLDER = "aer-run"
_LIMITS = Limits(
    memory_bytes=2**30, processes=64, file_bytes=2**26, disk_bytes=2**28, output_bytes=limits.MAX_OUTPUT_BYTES
)


@dataclass(frozen=True)
class Setting:
    """The circumstances of a run."""

    seconds: float = limits.RUN_SECONDS
    environment: Mapping[str, str] = field(default_factory=dict)
    folder: str = FOLDER


USUAL = Setting()


class Runner:
    def __init__(
        self, files: Files, stage: Stage, hidden: tuple[Path, ...] = (), tripwire: Handler | None = None
    ) -> None:
        """`files` hold the executable. With a `tripwire` it is a submission, and otherwise it can't be read."""
        require_sealing()
        fixed = {
            name: data for name, data in files.items() if name.partition("/")[0] not in (INSTALLED, FOLDER)
        }
        tops = {name.partition("/")[0] for name in fixed}
        view = View(
            commands=tuple({TARGET, RELAY + TARGET} - tops) if tripwire else (),
            fixed={**fixed, **into(INSTALLED, stage.installed)},
            sealed=() if tripwire else (EXECUTABLE,),
            hidden=hidden,
        )
        # The gold may need a library that a submission mustn't use.
        self._view = without(stage.program.equivalents, view) if tripwire else view
        self._tripwire = tripwire
        self._lanes = Lanes(self._open)

    @classmethod
    def of_binary(cls, binary: bytes, stage: Stage, hidden: tuple[Path, ...] = ()) -> Self:
        return cls({EXECUTABLE: binary}, stage, hidden)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._lanes.close()

    def cpu_seconds(self) -> float:
        return sum(sandbox.cpu_seconds() for sandbox in self._lanes.sandboxes)

    def run(
        self,
        tests: Sequence[Test],
        setting: Setting = USUAL,
        *,
        most_stops: int | None = None,
        goes_on: Callable[[], bool] = lambda: True,
    ) -> list[Outcome | None]:
        """None for a test that hit a limit, and for each that was left once `most_stops` had."""
        stops: list[Test] = []

        def one(sandbox: Sandbox, test: Test) -> Outcome | None:
            if (most_stops and len(stops) >= most_stops) or not goes_on():
                return None
            if (outcome := _run(sandbox, test, setting)) is None:
                stops.append(test)
            return outcome

        return self._lanes.map(one, tests)

    def _open(self) -> Sandbox:
        sandbox = open_sandbox(self._view, _LIMITS)
        if self._tripwire:
            sandbox.expose(self._tripwire)
        return sandbox


def _run(sandbox: Sandbox, test: Test, setting: Setting) -> Outcome | None:
    files, replies = test.files, []
    for command in test.commands:
        environment = {"HOME": f"{WORKSPACE}/{setting.folder}", **setting.environment, **command.env}
        start = Start(command.stdin, environment, setting.folder)
        result = sandbox.run(
            [f"{WORKSPACE}/{EXECUTABLE}", *command.args], files, seconds=setting.seconds, start=start
        )
        if result.stopped:
            return None
        replies.append(Reply(result.status, result.stdout, result.stderr))
        files = result.files
    written = {name: data for name, data in files.items() if test.files.get(name) != data}
    return Outcome(tuple(replies), written, tuple(sorted(test.files.keys() - files.keys())))
