"""The two functions that Dask calls on a worker.

All else travels as bytes, which are opened only once the worker is known to run the driver's code. So a worker of
another version can still say so, as long as these two keep their arguments.
"""

import asyncio
import hashlib
import pickle
import sys
import threading
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from aerbench.core.errors import AerError, BenchError

Answer = tuple[str, str, bytes | None]
"""The worker's address, its stamp, and a pickled value or error. None where the stamps differ."""
_IMPORTING = threading.Lock()


@cache
def stamp() -> str:
    """Two checkouts can share a version number and grade differently, so it covers the code too."""
    python = ".".join(map(str, sys.version_info[:2]))
    return f"aerbench {version('aerbench')} (code {code_digest(Path(__file__).parents[2])}, Python {python})"


def code_digest(root: Path) -> str:
    """Of a package's folder, or of a module's file."""
    digest = hashlib.sha256()
    for path in (root, *sorted(root.rglob("[!.]*"))):
        if "__pycache__" not in path.parts and path.is_file():
            digest.update(bytes(path.relative_to(root)) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:12]


def work(wanted: str, call: bytes) -> Answer:
    from distributed import get_worker

    return _answer(get_worker(), wanted, call)


async def greet(wanted: str, call: bytes, dask_worker: Any) -> Answer:
    """In a thread of its own, so that it waits for no episode and holds up no heartbeat."""
    return await asyncio.to_thread(_answer, dask_worker, wanted, call)


def _answer(worker: Any, wanted: str, call: bytes) -> Answer:
    if wanted != stamp():
        return worker.address, stamp(), None
    # Two threads that enter one cycle of imports at different places can see half-made modules.
    with _IMPORTING:
        import_module("aerbench.lab.cluster.worker")
    from aerbench.lab.cluster.scratch import WORKERS_FOLDER
    from aerbench.lab.episode import describe_fault

    WORKERS_FOLDER.set(Path(worker.local_directory))
    try:
        function, arguments = pickle.loads(call)
        result = function(*arguments)
    except Exception as error:
        # As a value, since Dask would log a failed call's arguments, which hold the truth.
        result = error if isinstance(error, AerError) else BenchError(describe_fault(error))
    return worker.address, stamp(), pickle.dumps(result)
