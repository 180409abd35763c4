"""The driver's connection to a scheduler. Whatever goes wrong with Dask is put into words here."""

import asyncio
import json
import logging
import pickle
import uuid
import warnings
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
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
_CLOSING_SECONDS = 1
_INSTALL = "Install the driver's aerbench there, with the extra `cluster`."


class WorkersKilled(BenchError):
    """Every worker that was given the job died."""


class WorkerLost(BenchError):
    """A worker didn't answer."""


class _OnOpening:
    """Unpickling it makes the call.

    A worker that can't import a task's own function dies without a word.
    This way the function is `pickle.loads`, the scheduler needs no aerbench, and a worker without it can say so.
    """

    def __init__(self, call: bytes) -> None:
        self._call = call

    def __reduce__(self) -> tuple[object, ...]:
        return door.work, (door.stamp(), self._call)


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
        except ImportError as error:
            raise InputError(
                f"the worker {worker} can't run aerbench ({_cause(error)}). {_INSTALL}"
            ) from None
        except Exception as error:
            raise WorkerLost(_cause(error)) from None
        value: T = _opened(answers[worker])
        return value

    async def submit(
        self, among: Sequence[str], function: Callable[..., T], *arguments: object
    ) -> tuple[str, T]:
        """On one of those workers or, with none, on any. Also gives the one that finished it."""
        if self._client.status != "running":
            raise self._lost()
        call = pickle.dumps(_OnOpening(pickle.dumps((function, arguments))))
        key = f"aerbench-{uuid.uuid4().hex}"
        future = self._client.submit(pickle.loads, call, key=key, workers=list(among) or None)
        try:
            answer = await future
        except KilledWorker:
            raise WorkersKilled from None
        except (CancelledError, OSError):
            raise self._lost() from None
        except ImportError as error:
            raise InputError(f"a worker can't run aerbench ({_cause(error)}). {_INSTALL}") from None
        except Exception as error:
            raise BenchError(
                f"Dask couldn't run a job ({_cause(error)}). Give the scheduler and the workers the driver's "
                "versions of Python and `distributed`, and see their logs."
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
