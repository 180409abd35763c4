"""Files into and out of a workspace, at any path that its own user could name."""

import errno
import os
import shlex

from aerbench.adapters.guest import Refused
from aerbench.core.sandbox import Result
from aerbench.core.session import Session
from aerbench.sandbox.workspace import Unwritable

_FOLDER = ".aer-transfer"
_NAME = "file"
_SECONDS = 120
_ERRORS = (errno.ENOENT, errno.EISDIR, errno.ENOTDIR, errno.EACCES, errno.ENOSPC)


def stage(session: Session, data: bytes) -> str:
    """Gives the path of a file that holds the data, until the next transfer."""
    session.require_budget()
    try:
        session.write({f"{_FOLDER}/{_NAME}": data})
    except Unwritable as error:
        raise Refused(OSError(errno.EACCES, str(error), _FOLDER)) from None
    return f"{_FOLDER}/{_NAME}"


def put(session: Session, path: str, data: bytes) -> None:
    staged, quoted = stage(session, data), shlex.quote(path)
    line = f'mkdir -p -- "$(dirname -- {quoted})" && cat {staged} > {quoted} && rm -r {_FOLDER}'
    _check(session.shell(line, seconds=_SECONDS), path)


def get(session: Session, path: str) -> bytes:
    line = f"mkdir -p {_FOLDER} && cat < {shlex.quote(path)} > {_FOLDER}/{_NAME}"
    _check(session.shell(line, seconds=_SECONDS), path)
    tree = session.read(_FOLDER)
    if _NAME not in tree.files:
        raise Refused(OSError(errno.EACCES, "; ".join(tree.problems) or "it was removed", path))
    return tree.files[_NAME]


def _check(result: Result, path: str) -> None:
    if result.status:
        number = next((each for each in _ERRORS if os.strerror(each) in result.last_words), errno.EACCES)
        raise Refused(OSError(number, result.last_words.rpartition(": ")[2] or "it took too long", path))
