import tracemalloc

import pytest

MIB = 2**20
SPIN = "while :; do :; done"
BURN = "python3 -c 'import time\nwhile time.process_time() < 0.3: pass'"
FORKS = """
import os, time
count = 0
try:
    while count < 60:
        if os.fork() == 0:
            time.sleep(999)
        count += 1
except BlockingIOError:
    pass
print(count)
"""


def is_out_of_room(result, kind):
    """Without a file system of its own to fill, a sandbox ends the command."""
    return result.stopped == "disk" if kind == "landlock" else b"No space left" in result.stderr


def test_past_the_time_limit_every_descendant_ends_and_output_is_kept(sandbox, processes):
    result = sandbox.exec(
        "echo so far; (setsid sleep 999 &); trap '' TERM; sleep 999 & sleep 999", seconds=0.5
    )
    assert (result.stopped, result.status, result.stdout) == ("time", 137, b"so far\n")
    assert result.seconds >= 0.5
    assert processes(sandbox) == 0


@pytest.mark.parametrize("seconds", [0, -1])
def test_no_time_at_all_stops_a_command(sandbox, seconds):
    assert sandbox.exec("sleep 999", seconds=seconds).stopped == "time"


@pytest.mark.parametrize(
    "command",
    [SPIN, f"( ({SPIN}) & ); sleep 999", "while :; do /bin/true; done", "while :; do (/bin/true &); done"],
    ids=["foreground", "orphan", "short children", "short orphans"],
)
@pytest.mark.costly
def test_the_cpu_limit_covers_every_process(sandbox, command):
    assert sandbox.exec(command, seconds=20, cpu_seconds=0.1).stopped == "cpu"
    assert sandbox.cpu_seconds() >= 0.1


@pytest.mark.costly
def test_cpu_time_counts_a_running_process_and_a_limit_only_its_commands_span(sandbox, shell):
    shell(sandbox, f"mkfifo done; ({BURN}; echo >done; sleep 999) & read <done")
    assert sandbox.exec("sleep 0.15", seconds=60, cpu_seconds=0.25).stopped is None
    before = sandbox.cpu_seconds()
    sandbox.stop()
    assert 0.25 <= before <= sandbox.cpu_seconds() < before + 0.25


@pytest.mark.costly
def test_cpu_time_counts_children_that_nobody_waits_for(sandbox, python):
    code = """
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
if os.fork() == 0:
    while time.process_time() < 0.25: pass
    time.sleep(0.2)
else:
    try: os.wait()
    except ChildProcessError: pass
"""
    python(sandbox, code)
    assert sandbox.cpu_seconds() >= 0.2


@pytest.mark.parametrize("size", [99, 100, 101, 149, 151, 300_000])
@pytest.mark.costly
def test_long_output_keeps_its_head_and_tail_and_marks_the_cut(make, size):
    sandbox = make(output_bytes=100)
    data = b"".join(b"%d," % number for number in range(size))[:size]
    result = sandbox.run(["sh", "-c", "cat data; cat data >&2"], {"data": data}, seconds=60)
    cut = data[:50] + b"\n[... %d bytes left out ...]\n" % (size - 100) + data[-50:]
    assert result.stdout == result.stderr == (data if size <= 100 else cut)


@pytest.mark.costly
def test_endless_output_takes_no_memory(make, supervisor):
    sandbox = make()
    tracemalloc.start()
    result = sandbox.exec("head -c 100M /dev/zero", seconds=60)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert b"bytes left out" in result.stdout
    assert peak < 4 * MIB
    assert int(supervisor()["VmHWM"].split()[0]) < 16 * 1024


@pytest.mark.costly
def test_endless_output_does_not_put_off_the_time_limit(sandbox):
    assert sandbox.exec("yes", seconds=0.1).stopped == "time"


def test_one_process_cannot_take_more_than_the_memory(make):
    result = make(memory_bytes=64 * MIB).exec("python3 -c 'bytearray(100 << 20)'", seconds=60)
    assert b"MemoryError" in result.stderr


def test_address_space_that_is_only_reserved_is_free(make, python):
    python(make(memory_bytes=64 * MIB), "import mmap; mmap.mmap(-1, 16 << 30, mmap.MAP_PRIVATE, prot=0)")


@pytest.mark.parametrize(
    "hold",
    [
        "data = b'x' * (30 << 20)",
        "data = mmap.mmap(-1, 30 << 20); [data.write(b'x' * 4096) for _ in range(7680)]",
        "data = b'x' * (30 << 20); threading.Thread(target=time.sleep, args=[999]).start(); "
        "ctypes.CDLL(None).pthread_exit(0)",
    ],
    ids=["private", "shared", "first thread ended"],
)
@pytest.mark.costly
def test_processes_together_cannot_take_more_than_the_memory(make, processes, hold):
    sandbox = make(memory_bytes=80 * MIB)
    code = f"import ctypes, mmap, threading, time; {hold}; time.sleep(999)"
    command = f'for i in 1 2 3 4; do python3 -c "{code}" & sleep 0.2; done; wait'
    assert sandbox.exec(command, seconds=20).stopped == "memory"
    assert processes(sandbox) == 0


@pytest.mark.costly
def test_memory_that_forks_share_counts_once(make, python):
    code = "import os, time\ndata = b'x' * (40 << 20)\nos.fork(); os.fork(); os.fork(); time.sleep(0.3)"
    python(make(memory_bytes=100 * MIB), code)


def test_each_sandbox_has_its_own_count_of_processes(make, python):
    for sandbox in make(processes=20), make(processes=20):
        assert 17 <= int(python(sandbox, FORKS)) < 20


def test_threads_count_as_processes(make):
    code = "import _thread, time\nfor _ in range(30): _thread.start_new_thread(time.sleep, (999,))"
    assert (
        b"can't start new thread" in make(processes=10).run(["python3", "-Sc", code], {}, seconds=60).stderr
    )


def test_a_shell_still_starts_when_processes_have_run_out(make, shell, python):
    sandbox = make(processes=10)
    python(sandbox, FORKS)
    assert shell(sandbox, "kill -9 -1 && echo freed") == "freed"


def test_a_file_cannot_pass_its_limit(make, shell):
    sandbox = make(file_bytes=MIB)
    assert sandbox.exec("head -c 2M /dev/zero >big", seconds=60).status != 0
    assert shell(sandbox, "stat -c %s big") == str(MIB)


def test_the_writable_places_share_one_disk(make, kind, shell):
    sandbox = make(disk_bytes=5 * MIB)
    fill = "for place in . /tmp /dev/shm; do head -c 2M /dev/zero >$place/big && echo $place || exit; done"
    result = sandbox.exec(f"{fill}; sleep 999", seconds=20)
    assert result.stdout.startswith(b".\n/tmp\n")
    assert is_out_of_room(result, kind)
    assert sandbox.exec("head -c 64K /dev/zero >more", seconds=60).status != 0
    assert shell(sandbox, "sleep 0.1; rm /tmp/big") == shell(sandbox, "head -c 64K /dev/zero >more") == ""


@pytest.mark.parametrize(
    "fill",
    [
        "seq 1500 | xargs touch",
        "exec >big && rm big && head -c 2M /dev/zero",
        "mkdir -m 300 closed && head -c 2M /dev/zero >closed/big",
    ],
    ids=["empty files", "a file with no name", "a closed folder"],
)
def test_no_kind_of_file_escapes_the_disk_limit(make, kind, fill):
    assert is_out_of_room(make(disk_bytes=MIB).exec(f"{fill} && sleep 999", seconds=20), kind)


def test_limits_cannot_be_raised_and_no_core_is_dumped(sandbox, kind, shell):
    kept_by_the_kernel = "c d f u" if kind == "bubblewrap" else "c d f"
    assert shell(sandbox, f"for l in {kept_by_the_kernel}; do ! ulimit -$l unlimited || echo $l; done") == ""
    assert sandbox.run(["sh", "-c", "ulimit -c unlimited; kill -SEGV $$"], {}, seconds=60).files == {}
