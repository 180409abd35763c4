import os
import socket
import sys

import pytest

from aerbench.core.sandbox import View
from aerbench.sandbox.compiler import compile_c


@pytest.mark.parametrize("process", ["self", "1"])
def test_no_process_has_a_capability_or_can_gain_one(sandbox, shell, process):
    status = dict(line.split(":", 1) for line in shell(sandbox, f"cat /proc/{process}/status").splitlines())
    assert {int(status[f"Cap{kind}"], 16) for kind in ("Inh", "Prm", "Eff", "Bnd", "Amb")} == {0}
    assert int(status["NoNewPrivs"]) == 1


def test_no_user_namespace_can_be_made(sandbox, python):
    assert python(sandbox, "import ctypes; print(ctypes.CDLL(None).unshare(0x10000000))") == "-1"


def test_files_that_only_root_may_read_stay_closed(sandbox, shell):
    shell(sandbox, "test -e /proc/slabinfo -o -e /proc/vmallocinfo")
    shell(sandbox, "! test -r /proc/slabinfo && ! test -r /proc/vmallocinfo")


def test_only_the_workspace_and_the_temporary_folders_are_writable(sandbox, shell):
    found = shell(sandbox, "find / -maxdepth 3 -path /proc -prune -o -type d -writable -print; true")
    assert sorted(found.split()) == ["/dev/shm", "/tmp", "/workspace"]


def test_a_server_on_the_host_is_out_of_reach(sandbox, python):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; print(socket.socket().connect_ex({server.getsockname()}))"
        assert python(sandbox, code) != "0"


def test_loopback_works_and_is_the_only_network(sandbox, python):
    code = """
import socket
server = socket.create_server(("localhost", 0))
socket.create_connection(server.getsockname())
print([line.split()[0] for line in open("/proc/net/route")][1:], socket.gethostname())
"""
    assert python(sandbox, code) == "[] sandbox"


def test_no_vsock_socket_can_be_made(sandbox):
    code = "import socket; socket.socket(socket.AF_VSOCK)"
    assert b"PermissionError" in sandbox.run(["python3", "-c", code], {}, seconds=60).stderr


def test_a_program_can_open_a_terminal(sandbox, python):
    assert python(sandbox, "import os; print(os.isatty(os.openpty()[1]))") == "True"


def test_nothing_of_the_driver_is_in_any_environment_or_table(make, shell, monkeypatch, tmp_path):
    monkeypatch.setenv("PROVIDER_KEY", "hunter2")
    monkeypatch.chdir(tmp_path)
    sandbox = make(View(commands=("target",), hidden=(tmp_path,)))
    seen = shell(sandbox, "env; cat /proc/[0-9]*/{environ,cmdline,mountinfo} /etc/passwd; true")
    for private in "hunter2", str(tmp_path), "aerbench", "pytest", ".cache/":
        assert private not in seen


def test_the_hosts_processes_are_out_of_sight(sandbox, processes):
    assert processes(sandbox) == 0


def test_a_program_inherits_only_its_three_streams(make, shell):
    with open(os.devnull) as file:  # noqa: PTH123
        os.set_inheritable(file.fileno(), True)
        sandbox = make(View(commands=("target",)))
    shell(sandbox, "sleep 999 &")
    assert shell(sandbox, "ls /proc/$$/fd; true").split() == ["0", "1", "2"]


def test_the_supervisor_cannot_be_inspected(sandbox, shell):
    shell(sandbox, "! readlink /proc/1/fd/2 && ! true </proc/1/mem && ! cat /proc/1/environ")


@pytest.mark.parametrize(
    "call",
    [
        "resource.prlimit({}, resource.RLIMIT_NOFILE, (64, 64))",
        "os.setpriority(os.PRIO_PROCESS, {}, 19)",
        "os.sched_setaffinity({}, os.sched_getaffinity(0))",
        "os.sched_setscheduler({}, os.SCHED_IDLE, os.sched_param(0))",
    ],
)
def test_a_program_can_restrict_itself_but_not_the_supervisor(sandbox, call):
    code = f"import os, resource; {call.format(0)}; print('own'); {call.format(1)}"
    result = sandbox.run(["python3", "-c", code], {}, seconds=60)
    assert result.stdout == b"own\n"
    assert b"PermissionError" in result.stderr


def test_kernel_stores_that_outlast_a_run_are_absent(make):
    source = """
        #include <errno.h>
        #include <stdio.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        #define TRY(call) syscall(SYS_##call, -1L, -1L, -1L, -1L, -1L); if (errno != ENOSYS) puts(#call);
        int main(void) {
            TRY(shmget) TRY(semget) TRY(msgget) TRY(mq_open) TRY(memfd_create)
            TRY(add_key) TRY(request_key) TRY(keyctl) TRY(io_uring_setup)
        }
    """
    result = make(View(fixed={"probe": compile_c(source)})).run(["./probe"], {}, seconds=60)
    assert (result.status, result.stdout) == (0, b"")


def test_a_program_can_trace_its_own_child_as_a_debugger_does(make):
    source = """
        #include <signal.h>
        #include <sys/ptrace.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            int status, child = fork();
            if (ptrace(PTRACE_TRACEME, 0, 0, 0)) return 1;
            raise(SIGWINCH); /* in the first process, this stops for the supervisor */
            if (!child) return 0;
            waitpid(child, &status, 0);
            return WIFSTOPPED(status) && !ptrace(PTRACE_CONT, child, 0, 0) ? 7 : 2;
        }
    """
    assert make(View(fixed={"probe": compile_c(source)})).run(["./probe"], {}, seconds=20).status == 7


def test_two_sandboxes_share_no_files(make, shell):
    shell(make(), "touch a /tmp/b /dev/shm/c")
    assert shell(make(), "find . /tmp /dev/shm -type f") == ""


@pytest.mark.parametrize("name", ["python", "python3"])
def test_python_is_ours_with_the_standard_library_only(sandbox, shell, name):
    code = "import json, os, site, sys; print(sys.version); "
    code += "print([n for p in site.getsitepackages() if os.path.isdir(p) for n in os.listdir(p)])"
    assert shell(sandbox, f"{name} -c '{code}'") == f"{sys.version}\n[]"
