"""Starting a supervisor that uses Landlock and seccomp and no namespace, and saying what to change where that fails."""

import ctypes
import errno
import os
import secrets
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from aerbench.core.errors import BenchError, InputError
from aerbench.core.sandbox import WORKSPACE, Limits, Sandbox, View
from aerbench.sandbox.launching import fixed_files, in_memory, launch, supervisor_arguments
from aerbench.sandbox.layout import Data, is_shown, lay_out, made_up_files
from aerbench.sandbox.plan import Plan
from aerbench.sandbox.programs import supervisor_program
from aerbench.sandbox.supervised import SupervisedSandbox

NEEDED_VERSION = 6
"""The first that keeps signals in."""

_CREATE_RULESET, _ASK_VERSION = 444, 1
_YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
_IN_MEMORY = Path("/dev/shm")
_ROOM_BYTES = 8 * 2**30
"""Of memory for all sandboxes. With less, as in most containers, they go to the temporary folder."""
_NEWER_KERNEL = "Use Linux 6.12 or later (on Ubuntu 24.04, `apt install linux-generic-hwe-24.04`)."
_ALLOW_CALLS = "A container's seccomp profile must allow the landlock, seccomp, ptrace and pidfd calls."


def open_landlock(view: View, limits: Limits) -> Sandbox:
    _require_kernel()
    if view.sealed:
        raise InputError(
            f"The Landlock sandbox can't seal {view.sealed[0]}, so that it can be run and not read. Use bubblewrap."
        )
    entries, folder = lay_out(view, as_nobody=False), _base() / f"aer-sandbox-{secrets.token_hex(6)}"
    if is_shown(folder, entries):
        raise InputError(
            f"A mount holds {folder.parent}, where every sandbox keeps its files. Mount a smaller folder."
        )
    for path, entry in made_up_files(os.getuid(), os.getgid()).items():
        if isinstance(entries.get(path), Data):
            entries[path] = entry
    plan = Plan(entries, folder)
    words = plan.encode(limits.disk_bytes, {"PWD": WORKSPACE, **view.environment})
    fixed = fixed_files(view)
    with ExitStack() as stack:
        program = in_memory(supervisor_program("landlock"), stack)
        argv = [f"/proc/self/fd/{program}", *supervisor_arguments(view, limits, str(len(words)))]
        try:
            process, channel = launch(argv, [program], limits, words)
        except OSError as error:
            raise BenchError(f"The sandbox's supervisor could not be started: {error.strerror}.") from None

    def wait() -> str:
        complaint = process.wait()
        shutil.rmtree(folder, ignore_errors=True)  # It is still there only if its keeper was killed.
        return complaint

    try:
        sandbox = SupervisedSandbox(channel, view, fixed, wait)
    except BaseException as error:
        channel.close()
        complaint = wait()
        if not isinstance(error, ConnectionError):
            raise
        raise InputError(f"The Landlock sandbox can't start here ({complaint}). {_ALLOW_CALLS}") from None
    with ExitStack() as stack:
        stack.callback(sandbox.close)
        plan.make_up()
        stack.pop_all()
    return sandbox


def try_out(sandbox: Sandbox) -> None:
    """A host may forbid the tracing by which paths are routed, and that shows only once a command runs."""
    try:
        result = sandbox.run(["sh", "-c", f"echo >{WORKSPACE}/a && exec rm a"], {}, seconds=60)
        complaint = result.status and (result.last_words or f"status {result.status}")
    except BenchError as error:
        complaint = str(error)
    if complaint:
        raise InputError(f"The Landlock sandbox can't run a command here ({complaint}). {_ALLOW_CALLS}")


def landlock_version() -> int:
    """Of the kernel's interface, or minus an error number."""
    version: int = ctypes.CDLL(None, use_errno=True).syscall(
        *map(ctypes.c_long, (_CREATE_RULESET, 0, 0, _ASK_VERSION))
    )
    return version if version >= 0 else -ctypes.get_errno()


def _require_kernel() -> None:
    if (machine := os.uname().machine) != "x86_64":
        raise InputError(f"The Landlock sandbox needs x86-64, and this machine is {machine}.")
    version = landlock_version()
    if version == -errno.EOPNOTSUPP:
        raise InputError("Landlock is turned off. Add `landlock` to the kernel's `lsm=` option.")
    if version < 0:
        raise InputError(f"This kernel offers no Landlock. {_NEWER_KERNEL} {_ALLOW_CALLS}")
    if version < NEEDED_VERSION:
        raise InputError(
            f"This kernel has Landlock {version}, and {NEEDED_VERSION} is needed. {_NEWER_KERNEL}"
        )
    with suppress(OSError):
        if int(_YAMA.read_text()) > 1:
            raise InputError(
                "The Landlock sandbox must trace its own processes. Run `sudo sysctl kernel.yama.ptrace_scope=1`."
            )


def _base() -> Path:
    with suppress(OSError):
        disk = os.statvfs(_IN_MEMORY)
        has_room = disk.f_blocks * disk.f_frsize >= _ROOM_BYTES
        if has_room and not disk.f_flag & os.ST_NOEXEC and os.access(_IN_MEMORY, os.W_OK):
            return _IN_MEMORY.resolve()
    folder = Path(tempfile.gettempdir()).resolve()
    if os.statvfs(folder).f_flag & os.ST_NOEXEC:
        raise InputError(
            f"No program can run from {folder}. Set TMPDIR to a folder that isn't mounted noexec."
        )
    return folder
