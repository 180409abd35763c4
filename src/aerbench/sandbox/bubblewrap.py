"""Starting a supervisor inside bubblewrap, and saying what to change where that fails."""

import os
import resource
import shutil
from contextlib import ExitStack
from pathlib import Path

from aerbench.core.errors import BenchError, InputError
from aerbench.core.files import Files
from aerbench.core.sandbox import WORKSPACE, Limits, Sandbox, View
from aerbench.sandbox.channel import Channel
from aerbench.sandbox.launching import Process, fixed_files, in_memory, launch, supervisor_arguments
from aerbench.sandbox.layout import OWN, Data, Empty, Entry, Link, Shown, is_shown, lay_out
from aerbench.sandbox.programs import supervisor_program
from aerbench.sandbox.supervised import SupervisedSandbox

_SUPERVISOR = OWN / "supervisor"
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


def open_bubblewrap(view: View, limits: Limits) -> Sandbox:
    bwrap = shutil.which("bwrap")
    if bwrap is None:
        raise InputError(f"`bwrap` is not on PATH. {_INSTALL}")
    entries = lay_out(view, as_nobody=os.getuid() == 0)
    entries[_SUPERVISOR] = Data(supervisor_program("bubblewrap"), executable=True)
    fixed = fixed_files(view)
    variables = [word for name, value in view.environment.items() for word in ("--setenv", name, value)]
    command = [
        *variables,
        str(_SUPERVISOR),
        *supervisor_arguments(view, limits, _disk_options(limits, fixed)),
    ]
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
        raise InputError(f"Bubblewrap can't start on this machine ({complaint}). {remedy}") from None


def _start(
    bwrap: str, entries: dict[Path, Entry], command: list[str], limits: Limits
) -> tuple[Process, Channel]:
    with ExitStack() as stack:
        # By descriptor, so that no path of the host's shows in the sandbox's table of mounts.
        data = {
            path: in_memory(entry.contents, stack)
            for path, entry in entries.items()
            if isinstance(entry, Data)
        }
        # The supervisor mounts the workspace, and then gives up every capability. Root starts with them all.
        rights = () if os.getuid() == 0 else ("--unshare-user", "--cap-add", "CAP_SYS_ADMIN")
        argv = [bwrap, *rights, *_ISOLATION, *_mount_options(entries, data), *command]
        return launch(argv, list(data.values()), limits)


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


def _disk_options(limits: Limits, fixed: Files) -> str:
    """The fixed files share the disk, and get their room on top of the limit."""
    page = resource.getpagesize()
    size = limits.disk_bytes + sum(-(-len(data) // page) * page for data in fixed.values())
    inodes = 1024 + limits.disk_bytes // 4096 + sum(2 + name.count("/") for name in fixed)
    return f"size={max(size, 1)},nr_inodes={inodes},mode=755"
