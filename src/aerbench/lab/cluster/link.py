"""The driver's connection to a scheduler. Whatever goes wrong with Dask is put into words here."""

import asyncio
import json
import logging
import pickle
import uuid
import warnings
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import dask.config
from distributed import Client, KilledWorker
from distributed.versions import VersionMismatchWarning

from aerbench.core.errors import AerError, BenchError, InputError
from aerbench.lab.cluster import door

T = TypeVar("T")
_CONNECT = "distributed.comm.timeouts.connect"
_DASKS_PATIENCE, _OURS = "30s", "10s"
_SILENT_SECONDS = 120
_CLOSING_SECONDS = 3
_INSTALL = "Install the driver's aerbench there, with the extra `cluster`."


class WorkersKilled(BenchError):
    """Every worker that was given the job died."""


class WorkerLost(BenchError):
    """A worker didn't answer."""


class Link:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    async def threads(self) -> dict[str, int]:
        """By worker."""
        if self._client.status != "running":
            raise self._lost()
        try:
            return dict(await asyncio.wait_for(self._client.nthreads(), _SILENT_SECONDS))
        except OSError:
            raise self._lost() from None

    async def ask(self, worker: str, function: Callable[..., T], *arguments: object) -> T:
        """At once, beside whatever jobs that worker has."""
        call = pickle.dumps((function, arguments))
        try:
            answers = await self._client.run(door.greet, door.stamp(), call, workers=[worker])
        except OSError:
            raise WorkerLost(worker) from None
        except Exception as error:
            if self._client.status != "running":
                raise self._lost() from None
            raise InputError(
                f"the worker {worker} can't run aerbench ({_cause(error)}). {_INSTALL}"
            ) from None
        value: T = _opened(answers[worker])
        return value

    async def submit(self, near: str | None, function: Callable[..., T], *arguments: object) -> tuple[str, T]:
        """On any worker, and again on another if that one dies. Also gives the one that finished it."""
        future = self._client.submit(
            door.work,
            door.stamp(),
            pickle.dumps((function, arguments)),
            key=f"aerbench-{uuid.uuid4().hex}",
            **({"workers": [near]} if near else {}),
        )
        try:
            answer = await future
        except KilledWorker as error:
            raise WorkersKilled(str(error.allowed_failures + 1)) from None
        except (CancelledError, OSError):
            raise self._lost() from None
        except Exception as error:
            raise InputError(
                f"the scheduler at {self._address}, or one of its workers, can't run aerbench "
                f"({_cause(error)}). {_INSTALL}"
            ) from None
        finally:
            future.release()
        return answer[0], _opened(answer)

    def _lost(self) -> BenchError:
        return BenchError(
            f"the scheduler at {self._address} stopped answering. Finished episodes are kept. "
            "Start it again, and give the same command to resume."
        )


def _opened(answer: door.Answer) -> Any:
    worker, stamp, data = answer
    if data is None:
        raise InputError(
            f"the worker {worker} has {stamp}, and the driver has {door.stamp()}. "
            "Install the same on both, and restart the worker."
        )
    if isinstance(value := pickle.loads(data), AerError):
        raise (InputError if isinstance(value, InputError) else BenchError)(f"the worker {worker}: {value}")
    return value


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return (str(error).strip().partition("\n")[0] or type(error).__name__)[:200]


@asynccontextmanager
async def linked(given: str) -> AsyncIterator[Link]:
    address, client = _address_in(given), None
    patience = dask.config.get(_CONNECT)
    with _quiet():
        try:
            try:
                timeout = _OURS if patience == _DASKS_PATIENCE else patience
                client = Client(address, timeout=timeout, asynchronous=True, set_as_default=False)
                await client
            except Exception as error:
                tls = " and Dask's settings for TLS" * address.startswith("tls:")
                raise InputError(
                    f"no Dask scheduler could be reached at {address} ({_cause(error)}). "
                    f"Start one with `dask scheduler`, or check --cluster{tls}."
                ) from None
            yield Link(client, address)
        finally:
            with suppress(Exception):
                if client is not None:
                    await asyncio.wait_for(client.close(), _CLOSING_SECONDS)


def _address_in(given: str) -> str:
    """Dask would wait for ever on a scheduler file that is missing, and start a cluster of its own on no address."""
    if not given.strip():
        raise InputError("--cluster is empty. Give a scheduler's address, such as tcp://host:8786.")
    if "://" in given or not (given.endswith(".json") or Path(given).is_file()):
        return given
    try:
        return str(json.loads(Path(given).read_bytes())["address"] or "no address")
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"{given} is missing, or is no scheduler file. `dask scheduler --scheduler-file {given}` writes one."
        ) from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs pages of tracebacks for what is one error here."""
    loggers = {each: each.level for each in map(logging.getLogger, ("distributed", "distributed.client"))}
    warnings.filterwarnings("ignore", category=VersionMismatchWarning)
    warnings.filterwarnings("ignore", "Sending large graph")
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)
