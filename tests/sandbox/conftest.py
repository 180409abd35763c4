"""The conformance suite's fixtures. Every sandbox in `SANDBOXES` takes every test that opens one."""

import ctypes
import errno
import os
import struct
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from aerbench.core.sandbox import Limits, Sandbox, View
from aerbench.sandbox.choosing import SANDBOXES

CLONE, MOUNT, UNSHARE, SETNS, CLONE3 = 56, 165, 272, 308, 435
NEW_NAMESPACES = 0x7E020000


def refuse_calls(*numbers: int) -> None:
    """From now on these system calls fail in this thread and in all that it starts, as does making a namespace."""
    load, equals, has_bits, give = 0x20, 0x15, 0x45, 0x06
    allow, fail = 0x7FFF0000, 0x50000
    rules = [(load, 0, 0, 0), (equals, 0, 1, CLONE3), (give, 0, 0, fail | errno.ENOSYS)]
    for number in MOUNT, UNSHARE, SETNS, *numbers:
        rules += (equals, 0, 1, number), (give, 0, 0, fail | errno.EPERM)
    rules += (equals, 0, 3, CLONE), (load, 0, 0, 16), (has_bits, 0, 1, NEW_NAMESPACES)
    rules += (give, 0, 0, fail | errno.EPERM), (give, 0, 0, allow)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    program = struct.pack("HP", len(rules), ctypes.addressof(code))
    prctl, no_new_privileges, seccomp = ctypes.CDLL(None).prctl, 38, 22
    assert prctl(no_new_privileges, 1, 0, 0, 0) == prctl(seccomp, 2, program, 0, 0) == 0


@pytest.fixture
def without_namespaces() -> Callable:
    """Calls a function as on a host that allows no namespace, nor the other system calls named."""

    def call(function, *arguments, refused=()):
        with ThreadPoolExecutor(1, initializer=refuse_calls, initargs=refused) as thread:
            own, result = thread.submit(threading.get_native_id), thread.submit(function, *arguments)
        while Path(f"/proc/self/task/{own.result()}").exists():  # until its children have passed to another
            time.sleep(0.001)
        return result.result()

    return call


@pytest.fixture(params=SANDBOXES)
def kind(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
def make(kind: str, without_namespaces: Callable) -> Iterator[Callable[..., Sandbox]]:
    with ExitStack() as stack:

        def opened(view: View = View(), **limits: int) -> Sandbox:
            start = SANDBOXES[kind], view, Limits(**limits)
            sandbox = without_namespaces(*start) if kind == "landlock" else start[0](*start[1:])
            return stack.enter_context(closing(sandbox))

        yield opened


@pytest.fixture
def children() -> Callable[[int], set[int]]:
    def of(pid: int) -> set[int]:
        found = set()
        for path in Path(f"/proc/{pid}/task").glob("*/children"):
            with suppress(OSError):  # The thread has ended, and left its children to another.
                found.update(map(int, path.read_text().split()))
        return found

    return of


@pytest.fixture
def supervisor(children: Callable[[int], set[int]]) -> Callable[[], dict[str, str]]:
    """The status, seen from outside, of the supervisor of the one sandbox that the test itself has made."""
    before = children(os.getpid())

    def status() -> dict[str, str]:
        (parent,) = children(os.getpid()) - before
        (pid,) = children(parent)
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}

    return status


@pytest.fixture
def sandbox(make: Callable[..., Sandbox]) -> Sandbox:
    return make()


@pytest.fixture
def shell() -> Callable[[Sandbox, str], str]:
    """The output of a command that must succeed."""

    def output(sandbox: Sandbox, command: str) -> str:
        result = sandbox.exec(command, seconds=60)
        assert result.status == 0, result
        return result.stdout.decode().strip()

    return output


@pytest.fixture
def python(shell: Callable[[Sandbox, str], str]) -> Callable[[Sandbox, str], str]:
    return lambda sandbox, code: shell(sandbox, f"python3 -S - <<'END'\n{code}\nEND")


@pytest.fixture
def processes(shell: Callable[[Sandbox, str], str]) -> Callable[[Sandbox], int]:
    """How many processes are left from earlier commands."""
    count = "for p in /proc/[0-9]*; do [ $p != /proc/$PPID ] && read 2>&- <$p/stat && let n++; done; echo $n"
    return lambda sandbox: int(shell(sandbox, count)) - 1
