"""Starting a supervisor inside bubblewrap, and saying what to change where that fails."""

import os
import resource
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from aerbench.core.errors import BenchError, InputError
from aerbench.core.files import Files
from aerbench.core.sandbox import WORKSPACE, Limits, Sandbox, View
from aerbench.sandbox.channel import Channel
from aerbench.sandbox.layout import OWN, Data, Empty, Entry, Link, Shown, is_shown, lay_out
from aerbench.sandbox.programs import door_program, supervisor_program
from aerbench.sandbox.supervised import SupervisedSandbox
from aerbench.sandbox.toolkits import PROGRAM_FOLDERS

_SUPERVISOR = OWN / "supervisor"
PATH = ":".join([f"{OWN}/bin", *PROGRAM_FOLDERS])
_ENVIRONMENT = {
    "PATH": PATH,
    "HOME": "/tmp",
    "USER": "nobody",
    "LANG": "C.UTF-8",
    "TERM": "dumb",
}
# No --die-with-parent: it follows the thread that started us. The supervisor ends with its sockets instead.
_ISOLATION = (
    *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"),
    *("--new-session", "--as-pid-1", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"),
    *("--dir", WORKSPACE, "--dir", "/tmp", "--dir", f"{OWN}/disk", "--chdir", WORKSPACE),
)
_INSTALL = "Install bubblewrap 0.5 or later (`apt install bubblewrap`, `dnf install bubblewrap`)."
_ALLOW_NAMESPACES = (
    "It needs user namespaces. On Ubuntu 24.04 or later run "
    "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere check that "
    "`sysctl user.max_user_namespaces` isn't 0; start a container with `--privileged`."
)
_END_SECONDS = 30


def open_bubblewrap(view: View, limits: Limits) -> Sandbox:
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise InputError(f"There is no sandbox, because `bwrap` is not on PATH. {_INSTALL}")
    try:
        entries = lay_out(view)
    except OSError as error:
        raise InputError(f"{error.filename} can't be shown in the sandbox: {error.strerror}.") from None
    entries[_SUPERVISOR] = Data(supervisor_program(), executable=True)
    fixed = {**view.fixed, **{name: door_program() for name in view.commands}}
    variables = [word for name, value in view.environment.items() for word in ("--setenv", name, value)]
    command = [*variables, *_supervisor_command(limits, fixed), str(view.port or 0)]
    try:
        process, channel = _start(bwrap, entries, command, limits)
    except OSError as error:
        raise BenchError(f"{bwrap} could not be started: {error.strerror}.") from None
    try:
        return SupervisedSandbox(channel, view, fixed, process.wait)
    except BaseException as error:
        channel.close()
        complaint = process.wait()
        if not isinstance(error, ConnectionError):
            raise
        remedy = _INSTALL if "Unknown option" in complaint else _ALLOW_NAMESPACES
        raise InputError(f"The sandbox can't start on this machine ({complaint}). {remedy}") from None


class _Process:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._waiting = threading.Lock()
        self._complaint = ""

    def wait(self) -> str:
        """Waits for the end, which follows that of every process inside, and says what it was."""
        with self._waiting:
            if not self._complaint:
                said = b""
                with suppress(subprocess.TimeoutExpired):
                    said = self._process.communicate(timeout=_END_SECONDS)[1]
                text = " ".join(said.decode(errors="backslashreplace").split())
                self._complaint = text or f"exit status {self._process.returncode}"
            return self._complaint


def _start(
    bwrap: str, entries: dict[Path, Entry], command: list[str], limits: Limits
) -> tuple[_Process, Channel]:
    with ExitStack() as theirs, ExitStack() as ours:
        commands, their_commands = socket.socketpair()
        questions, their_questions = socket.socketpair()
        channel = Channel(commands, questions, limits.output_bytes)
        ours.callback(channel.close)
        for end in their_commands, their_questions:
            theirs.enter_context(end).settimeout(None)
        # By descriptor, so that no path of the host's shows in the sandbox's table of mounts.
        data = {
            path: _in_memory(entry.contents, theirs)
            for path, entry in entries.items()
            if isinstance(entry, Data)
        }
        # The supervisor mounts the workspace, and then gives up every capability. Root starts with them all.
        rights = () if os.getuid() == 0 else ("--unshare-user", "--cap-add", "CAP_SYS_ADMIN")
        process = subprocess.Popen(
            [bwrap, *rights, *_ISOLATION, *_mount_options(entries, data), *command],
            stdin=their_commands.fileno(),
            stdout=their_questions.fileno(),
            stderr=subprocess.PIPE,
            pass_fds=list(data.values()),
            env=_ENVIRONMENT,
            cwd="/",
            start_new_session=True,
        )
        ours.pop_all()
    return _Process(process), channel


def _in_memory(contents: bytes, stack: ExitStack) -> int:
    descriptor = os.memfd_create("aer")
    stack.callback(os.close, descriptor)
    with open(descriptor, "wb", closefd=False) as file:
        file.write(contents)
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor


def _mount_options(entries: dict[Path, Entry], data: dict[Path, int]) -> list[str]:
    options: list[str] = []
    writable = ["/dev", "/"]
    for path, entry in entries.items():
        covers_host = is_shown(path.parent, entries)
        if not covers_host:
            options += "--dir", str(path.parent)
        match entry:
            case Shown():
                options += "--ro-bind-try", str(path), str(path)
            case Empty() if covers_host:
                options += "--tmpfs", str(path)
                writable.append(str(path))
            case Empty():
                options += "--dir", str(path)
            case Link(target):
                options += "--symlink", str(target), str(path)
            case Data(_, executable):
                options += "--perms", "0555" if executable else "0444"
                options += "--ro-bind-data" if covers_host else "--file", str(data[path]), str(path)
    return options + [word for path in writable for word in ("--remount-ro", path)]


def _supervisor_command(limits: Limits, fixed: Files) -> list[str]:
    """The fixed files share the disk, and get their room on top of the limit."""
    page = resource.getpagesize()
    size = limits.disk_bytes + sum(-(-len(data) // page) * page for data in fixed.values())
    inodes = 1024 + limits.disk_bytes // 4096 + sum(2 + name.count("/") for name in fixed)
    numbers = limits.memory_bytes, limits.processes, limits.file_bytes, limits.output_bytes
    return [str(_SUPERVISOR), *map(str, numbers), f"size={max(size, 1)},nr_inodes={inodes},mode=755"]
