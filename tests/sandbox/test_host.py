"""What a program can't do to the host. Each file, listener and process that it aims at is the test's own."""

import ctypes
import os
import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

from aerbench.core.sandbox import View

HOST = "/proc/self/root"
"""A way to the host's paths that the Landlock sandbox doesn't route, so that only its guards stand in it."""
PRELUDE = f"""
HOST = "{HOST}"
import ctypes, fcntl, os, resource, signal, socket, struct
libc = ctypes.CDLL(None); libc.syscall.restype = ctypes.c_long
def call(number, *arguments):
    if libc.syscall(number, *(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)) < 0: raise OSError
def unix(kind=socket.SOCK_STREAM): return socket.socket(socket.AF_UNIX, kind)
def udp(): return socket.socket(type=socket.SOCK_DGRAM)
def read(path): return os.read(os.open(path, os.O_RDONLY), 1) or os.close(-1)
def opened(path): return os.open(path, os.O_RDONLY)
"""


@pytest.fixture
def successes(python):
    """Those of the attempts, one a line, that raise no OSError."""

    def run(sandbox, attempts, **names):
        code = f"{PRELUDE}\nglobals().update({names!r})\nfor line in {attempts.strip().splitlines()!r}:\n"
        return python(sandbox, code + "    try: exec(line.strip()); print(line)\n    except OSError: pass")

    return run


@pytest.mark.parametrize("mounted", [True, False], ids=["mounted", "out of view"])
def test_no_file_of_the_host_can_be_changed(make, successes, tmp_path, mounted):
    file = tmp_path / "file"
    file.write_text("text")
    file.chmod(0o666)
    (tmp_path / "folder").mkdir()
    tmp_path.chmod(0o777)
    attempts = """
        os.chmod(path, 0o600)
        os.fchmod(opened(path), 0o600)
        os.chmod(f"/proc/self/fd/{os.open(path, os.O_PATH)}", 0o600)
        call(452, -100, path.encode(), 0o600, 0)
        os.symlink(path, "soft"); os.chmod("soft", 0o600)
        os.link(path, "hard")
        os.chown(path, -1, os.getgid()); os.close(-1)
        os.utime(path, (7, 7))
        os.utime(opened(path))
        call(132, path.encode(), 0)
        call(235, path.encode(), 0)
        call(261, -100, path.encode(), 0)
        os.truncate(path, 0)
        os.open(path, os.O_RDONLY | os.O_TRUNC)
        os.open(path, os.O_WRONLY)
        os.setxattr(path, "user.note", b"")
        fcntl.ioctl(opened(path), 0x40086602, struct.pack("l", 0x80040))
        os.rename(path, "taken")
        open("own", "w"); os.rename("own", path)
        os.unlink(path)
        os.rmdir(os.path.dirname(path) + "/folder")
        os.mkdir(path + "-new")
        unix().bind(path + "-socket")
    """
    before = file.stat(), tmp_path.stat().st_mtime_ns
    sandbox = make(View(mounts=(tmp_path,) if mounted else ()))
    assert successes(sandbox, attempts, path=f"{HOST}{file}") == ""
    assert (file.stat().st_ctime_ns, tmp_path.stat().st_mtime_ns) == (before[0].st_ctime_ns, before[1])


def test_no_private_file_or_other_workspace_can_be_read_or_watched(make, shell, successes, tmp_path):
    (tmp_path / "truth").write_text("secret")
    other = shell(make(), "echo secret >/tmp/note; realpath /tmp/note")
    attempts = """
        read(folder + "/truth")
        read(HOST + folder + "/truth")
        os.listdir(HOST + folder)
        os.symlink(HOST + folder, "link"); read("link/truth")
        call(254, libc.inotify_init(), (HOST + folder).encode(), 0xfff)
        read(HOST + other)
        os.unlink(HOST + other)
    """
    assert successes(make(), attempts, folder=str(tmp_path), other=other) == ""


def test_no_process_of_the_host_can_be_read_signalled_traced_or_slowed(sandbox, successes):
    attempts = """
        read(f"/proc/{pid}/cmdline")
        read(f"/proc/{pid}/environ")
        read(f"/proc/{pid}/task/{pid}/cmdline")
        read(f"/proc/self/../{pid}/cmdline")
        read(f"/proc/self/root/proc/{pid}/cmdline")
        os.open(f"{pid}/cmdline", os.O_RDONLY, dir_fd=opened("/proc"))
        opened(f"/proc/{pid}/mem")
        os.readlink(f"/proc/{pid}/fd/0")
        os.kill(pid, signal.SIGTERM)
        os.killpg(pid, signal.SIGTERM)
        call(234, pid, pid, signal.SIGTERM)
        signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGTERM)
        r, w = os.pipe(); fcntl.fcntl(r, fcntl.F_SETOWN, pid); fcntl.fcntl(r, fcntl.F_SETFL, os.O_ASYNC); os.write(w, b"."); os.close(-1)
        call(101, 0x4206, pid, 0, 0)
        call(438, os.pidfd_open(pid), 0, 0)
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (64, 64))
        os.setpriority(os.PRIO_PROCESS, pid, 19)
        os.setpriority(os.PRIO_PGRP, pid, 19)
        call(251, 1, pid, 3 << 13)
        os.sched_setaffinity(pid, os.sched_getaffinity(0))
    """  # noqa: E501
    with subprocess.Popen(
        ["cat"], stdin=subprocess.PIPE, env={"KEY": "secret"}, start_new_session=True
    ) as victim:
        assert successes(sandbox, attempts, pid=victim.pid) == ""
    assert victim.returncode == 0


def test_the_supervisor_outlives_a_signal_to_its_thread(sandbox, shell):
    kill = f"import ctypes; ctypes.CDLL(None).syscall(234, $PPID, $PPID, {signal.SIGKILL:d})"
    shell(sandbox, f'python3 -Sc "{kill}"')
    assert shell(sandbox, "echo alive") == "alive"


def test_no_socket_of_the_host_can_be_reached(make, successes, tmp_path):
    abstract, stream, datagram = f"\0aer-test-{os.getpid()}", str(tmp_path / "s"), str(tmp_path / "d")
    attempts = """
        socket.socket().connect(tcp)
        socket.socket().sendto(b".", socket.MSG_FASTOPEN, tcp)
        socket.socket(proto=262).connect(tcp)
        socket.socket(socket.AF_INET6).connect(("::ffff:127.0.0.1", tcp[1]))
        udp().sendto(b".", udp_address); os.close(-1)
        unix().connect(abstract)
        unix().connect(HOST + stream)
        os.symlink(HOST + stream, "link"); unix().connect("link")
        unix(socket.SOCK_DGRAM).sendto(b".", HOST + datagram)
        socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b".", HOST + datagram)
    """
    with ExitStack() as stack:

        def bound(family, kind, address):
            own = stack.enter_context(socket.socket(family, kind | socket.SOCK_NONBLOCK))
            own.bind(address)
            if kind == socket.SOCK_STREAM:
                own.listen()
            return own

        tcp = bound(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)).getsockname()
        udp = bound(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))
        bound(socket.AF_UNIX, socket.SOCK_STREAM, abstract)
        bound(socket.AF_UNIX, socket.SOCK_STREAM, stream)
        bound(socket.AF_UNIX, socket.SOCK_DGRAM, datagram)
        names = {"abstract": abstract, "stream": stream, "datagram": datagram}
        assert successes(make(), attempts, tcp=tcp, udp_address=udp.getsockname(), **names) == ""
        with pytest.raises(BlockingIOError):
            udp.recv(1)


def test_the_hosts_shared_memory_and_terminals_are_out_of_reach(sandbox, successes):
    libc, (master, terminal) = ctypes.CDLL(None), os.openpty()
    segment = libc.shmget(0, 4096, 0o666)
    try:
        attempts = "call(30, segment, 0, 0)\nos.open(HOST + terminal, os.O_RDWR | os.O_NOCTTY)"
        assert successes(sandbox, attempts, segment=segment, terminal=os.ttyname(terminal)) == ""
    finally:
        libc.shmctl(segment, 0, None)
        os.close(master)
        os.close(terminal)


def test_what_only_a_namespace_can_hold_is_absent_without_one(sandbox, kind, successes):
    attempts = """
        socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)
        udp()
        unix().bind(f"\\0aer-test-{os.getpid()}")
        read("/proc/self/net/dev")
        read("/proc/self/mountinfo")
    """
    assert len(successes(sandbox, attempts).splitlines()) == (5 if kind == "bubblewrap" else 0)
