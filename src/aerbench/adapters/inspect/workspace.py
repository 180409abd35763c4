"""The episode's workspace as Inspect's sandbox, so that its own tools and agents work in it, metered."""

import shlex
from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from inspect_ai.util import (
    ExecResult,
    SandboxEnvironment,
    SandboxUserUnsupportedError,
    sample_limits,
    sandboxenv,
)

from aerbench.adapters import transfer
from aerbench.adapters.guest import COMMAND_SECONDS, Guest, Refused
from aerbench.adapters.prompts import prompt
from aerbench.core.environment import REFUSED
from aerbench.core.errors import BudgetSpent, InputError
from aerbench.core.session import Session

T = TypeVar("T")
NAME = "aerbench"
ENDINGS: list[Callable[[], None]] = []
SEATS: dict[str, Callable[[], Guest]] = {}
"""By the key in a sample's metadata. Inspect logs metadata and settings, so a task can't travel in those."""


@sandboxenv(name=NAME)
class Workspace(SandboxEnvironment):
    def __init__(self, guest: Guest) -> None:
        super().__init__()
        self.guest = guest
        self.tokens_charged = 0
        self.plays_series = False

    @classmethod
    async def sample_init(
        cls, task_name: str, config: Any, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        if metadata.get(NAME) not in SEATS:
            raise InputError("this sandbox serves only aerbench's own tasks, in the process that made them.")
        return {"default": cls(await anyio.to_thread.run_sync(SEATS[metadata[NAME]]))}

    @classmethod
    async def sample_cleanup(
        cls, task_name: str, config: Any, environments: dict[str, SandboxEnvironment], interrupted: bool
    ) -> None:
        for environment in environments.values():
            environment.as_type(cls).guest.close()

    @classmethod
    async def task_cleanup(cls, task_name: str, config: Any, cleanup: bool) -> None:
        for ending in ENDINGS:
            ending()

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        _require_own_user(user)

        def run(session: Session) -> ExecResult[str]:
            line = _line(cmd, cwd, env or {})
            if input is not None:
                line = f"({line}\n) < {transfer.stage(session, _as_bytes(input))}"
            result = session.shell(line, seconds=timeout or COMMAND_SECONDS)
            if result.stopped == "time":
                raise Refused(TimeoutError("the command was stopped at its time limit"))
            out, errors = (each.decode(errors="backslashreplace") for each in (result.stdout, result.stderr))
            return ExecResult(result.status == 0, result.status, out, errors)

        try:
            return await self._in_session(run)
        except BudgetSpent as spent:
            return ExecResult(False, REFUSED, "", prompt("spent", reason=spent))

    async def write_file(self, file: str, contents: str | bytes, *, user: str | None = None) -> None:
        _require_own_user(user)
        await self._moving(file, lambda session: transfer.put(session, file, _as_bytes(contents)))

    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> Any:
        _require_own_user(user)
        data = await self._moving(file, lambda session: transfer.get(session, file))
        return data.decode() if text else data

    async def keep_time(self) -> None:
        """The clock is Inspect's working time, which leaves out a provider's failures and the waits after them."""
        await self._in_session(lambda _: None)

    async def _moving(self, file: str, work: Callable[[Session], T]) -> T:
        try:
            return await self._in_session(work)
        except BudgetSpent as spent:
            raise PermissionError(f"{file}: {spent}") from None

    async def _in_session(self, work: Callable[[Session], T]) -> T:
        worked = sample_limits().working.usage

        def run() -> T:
            with self.guest.session() as session:
                session.meter.advance_to(worked)
                return work(session)

        try:
            return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
        except Refused as refusal:
            raise refusal.error from None
        except anyio.get_cancelled_exc_class():
            self.guest.interrupt()
            raise


def _require_own_user(user: str | None) -> None:
    if user is not None:
        raise SandboxUserUnsupportedError("aerbench's sandbox has one user, who isn't root")


def _as_bytes(contents: str | bytes) -> bytes:
    return contents.encode(errors="backslashreplace") if isinstance(contents, str) else contents


def _line(cmd: list[str], cwd: str | None, env: dict[str, str]) -> str:
    """The `bash` tool's command reaches the ledger as the model wrote it."""
    if cmd[:-1] == ["bash", "--login", "-c"] and not (cwd or env):
        return cmd[-1]
    settings = ["env", *(f"{name}={value}" for name, value in env.items())] if env else []
    return f"cd -- {shlex.quote(cwd or '.')} && " * bool(cwd) + shlex.join([*settings, *cmd])
