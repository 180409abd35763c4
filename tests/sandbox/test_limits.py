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


def test_past_the_time_limit_every_descendant_ends_and_output_is_kept(sandbox, processes):
    result = sandbox.exec("echo so far; (setsid sleep 999 &); trap '' TERM; sleep 999 & sleep 999", seconds=1)
    assert (result.stopped, result.status, result.stdout) == ("time", 137, b"so far\n")
    assert result.seconds >= 1
    assert processes(sandbox) == 0


@pytest.mark.parametrize("seconds", [0, -1])
def test_no_time_at_all_stops_a_command(sandbox, seconds):
    assert sandbox.exec("sleep 999", seconds=seconds).stopped == "time"


@pytest.mark.parametrize(
    "command",
    [SPIN, f"( ({SPIN}) & ); sleep 999", "while :; do /bin/true; done", "while :; do (/bin/true &); done"],
    ids=["foreground", "orphan", "short children", "short orphans"],
)
def test_the_cpu_limit_covers_every_process(sandbox, command):
    assert sandbox.exec(command, seconds=20, cpu_seconds=0.2).stopped == "cpu"
    assert sandbox.cpu_seconds() >= 0.2


def test_the_cpu_limit_counts_only_the_commands_own_span(sandbox, shell):
    shell(sandbox, BURN)
    assert sandbox.exec("sleep 0.3", seconds=60, cpu_seconds=0.25).stopped is None


def test_cpu_time_counts_a_process_that_is_still_running(sandbox, shell):
    shell(sandbox, f"mkfifo done; ({BURN}; echo >done; sleep 999) & read <done")
    before = sandbox.cpu_seconds()
    sandbox.stop()
    assert 0.25 <= before <= sandbox.cpu_seconds() < before + 0.25


def test_cpu_time_counts_children_that_nobody_waits_for(sandbox, python):
    code = """
import os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
if os.fork() == 0:
    while time.process_time() < 0.5: pass
    time.sleep(0.2)
else:
    try: os.wait()
    except ChildProcessError: pass
"""
    python(sandbox, code)
    assert sandbox.cpu_seconds() >= 0.4


@pytest.mark.parametrize("size", [99, 100, 101, 149, 151, 300_000])
def test_long_output_keeps_its_head_and_tail_and_marks_the_cut(make, size):
    sandbox = make(output_bytes=100)
    data = b"".join(b"%d," % number for number in range(size))[:size]
    result = sandbox.run(["sh", "-c", "cat data; cat data >&2"], {"data": data}, seconds=60)
    cut = data[:50] + b"\n[... %d bytes left out ...]\n" % (size - 100) + data[-50:]
    assert result.stdout == result.stderr == (data if size <= 100 else cut)


def test_endless_output_takes_no_memory(sandbox):
    tracemalloc.start()
    result = sandbox.exec("yes | head -c 200M; grep VmHWM /proc/1/status >&2", seconds=60)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert b"bytes left out" in result.stdout
    assert peak < 4 * MIB
    assert int(result.stderr.split()[1]) < 16 * 1024


def test_endless_output_does_not_put_off_the_time_limit(sandbox):
    assert sandbox.exec("yes", seconds=0.2).stopped == "time"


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
def test_processes_together_cannot_take_more_than_the_memory(make, processes, hold):
    sandbox = make(memory_bytes=80 * MIB)
    code = f"import ctypes, mmap, threading, time; {hold}; time.sleep(999)"
    command = f'for i in 1 2 3 4; do python3 -c "{code}" & sleep 0.2; done; wait'
    assert sandbox.exec(command, seconds=20).stopped == "memory"
    assert processes(sandbox) == 0


def test_memory_that_forks_share_counts_once(make, python):
    code = "import os, time\ndata = b'x' * (40 << 20)\nos.fork(); os.fork(); os.fork(); time.sleep(0.3)"
    python(make(memory_bytes=100 * MIB), code)


def test_each_sandbox_has_its_own_count_of_processes(make, python):
    for sandbox in make(processes=20), make(processes=20):
        assert 17 <= int(python(sandbox, FORKS)) < 20


def test_a_shell_still_starts_when_processes_have_run_out(make, shell, python):
    sandbox = make(processes=10)
    python(sandbox, FORKS)
    assert shell(sandbox, "kill -9 -1 && echo freed") == "freed"


def test_a_file_cannot_pass_its_limit(make, shell):
    sandbox = make(file_bytes=MIB)
    assert sandbox.exec("head -c 2M /dev/zero >big", seconds=60).status != 0
    assert shell(sandbox, "stat -c %s big") == str(MIB)


def test_the_writable_places_share_one_disk(make):
    result = make(disk_bytes=5 * MIB).exec(
        "for place in . /tmp /dev/shm; do head -c 2M /dev/zero >$place/big && echo $place; done", seconds=60
    )
    assert result.stdout == b".\n/tmp\n"
    assert b"No space left" in result.stderr


def test_empty_files_cannot_grow_without_limit(make):
    assert b"No space left" in make(disk_bytes=MIB).exec("seq 3000 | xargs touch", seconds=60).stderr


def test_limits_cannot_be_raised_and_no_core_is_dumped(sandbox, shell):
    assert shell(sandbox, "for l in c d f u; do ! ulimit -$l unlimited || echo $l; done") == ""
    assert sandbox.run(["sh", "-c", "ulimit -c unlimited; kill -SEGV $$"], {}, seconds=60).files == {}
