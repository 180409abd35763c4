import os
import sys

from aerbench.core.sandbox import View
from aerbench.sandbox.compiler import compile_c


def test_no_process_has_a_capability_or_can_gain_one(make, kind, shell, supervisor):
    own = dict(line.split(":", 1) for line in shell(make(), "cat /proc/self/status").splitlines())
    # An ordinary user can empty the bounding set only in a namespace.
    sets = ("Inh", "Prm", "Eff", "Amb", *(["Bnd"] if kind == "bubblewrap" or os.getuid() == 0 else []))
    for status in own, supervisor():
        assert {int(status[f"Cap{name}"], 16) for name in sets} == {0}
        assert int(status["NoNewPrivs"]) == 1


def test_no_user_namespace_can_be_made(sandbox, python):
    assert python(sandbox, "import ctypes; print(ctypes.CDLL(None).unshare(0x10000000))") == "-1"


def test_files_that_only_root_may_read_stay_closed(sandbox, shell):
    shell(sandbox, "test -e /proc/slabinfo -o -e /proc/vmallocinfo")
    shell(sandbox, "! true </proc/slabinfo && ! true </proc/vmallocinfo")


def test_only_the_workspace_and_the_temporary_folders_are_writable(sandbox, shell):
    folders = "/ /* /dev/* /aer/* /etc/* /usr/* . .. ../*"
    code = f"for f in {folders}; do [ -d $f ] && : 2>&- >$f/aer-probe && stat -Lc %d:%i $f; done | sort -u"
    assert shell(sandbox, code) == shell(sandbox, "stat -c %d:%i /workspace /tmp /dev/shm | sort")


def test_loopback_works_with_a_namespace_and_is_refused_without(sandbox, kind):
    code = """
import socket
server = socket.create_server(("localhost", 0))
socket.create_connection(server.getsockname())
print([line.split()[0] for line in open("/proc/net/route")][1:], socket.gethostname())
"""
    result = sandbox.run(["python3", "-Sc", code], {}, seconds=60)
    assert (
        result.stdout == b"[] sandbox\n" if kind == "bubblewrap" else "Permission denied" in result.last_words
    )


def test_no_vsock_socket_can_be_made(sandbox):
    code = "import _socket; _socket.socket(_socket.AF_VSOCK)"
    assert "Error: [Errno" in sandbox.run(["python3", "-Sc", code], {}, seconds=60).last_words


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
    shell(sandbox, "cd /proc/$PPID; ! readlink fd/2 && ! true <$PWD/mem && ! cat $PWD/environ")


def test_a_program_can_restrict_itself_but_not_the_supervisor(sandbox):
    code = """
import os, resource
for restrict in (
    lambda pid: resource.prlimit(pid, resource.RLIMIT_NOFILE, (64, 64)),
    lambda pid: os.setpriority(os.PRIO_PROCESS, pid, 1),
    lambda pid: os.sched_setaffinity(pid, os.sched_getaffinity(0)),
    lambda pid: os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0)),
):
    try: restrict(os.getppid())
    except PermissionError: restrict(0); print("own")
"""
    assert sandbox.run(["python3", "-Sc", code], {}, seconds=60).stdout == b"own\n" * 4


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


def test_python_is_ours_with_the_standard_library_only(sandbox, shell):
    code = "import json, os, site, sys; print(sys.version); "
    code += "print([n for p in site.getsitepackages() if os.path.isdir(p) for n in os.listdir(p)])"
    assert (
        shell(sandbox, f"[ /aer/bin/python -ef $(command -v python3) ] && python -c '{code}'")
        == f"{sys.version}\n[]"
    )
