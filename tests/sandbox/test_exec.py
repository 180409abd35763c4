import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from aerbench.core.environment import REFUSED
from aerbench.core.errors import BenchError
from aerbench.core.files import TreeLimits


def test_a_command_gives_its_streams_and_status(sandbox):
    result = sandbox.exec("pwd; echo oops >&2; exit 3", seconds=60)
    assert (result.stdout, result.stderr, result.status) == (b"/workspace\n", b"oops\n", 3)
    assert result.stopped is None


def test_a_signal_gives_128_plus_its_number(sandbox):
    assert sandbox.exec("kill -SEGV $$", seconds=60).status == 139


def test_the_shell_is_bash_without_a_profile_or_input(sandbox, shell):
    shell(sandbox, "echo 'echo profile' | tee ~/.profile ~/.bashrc")
    assert shell(sandbox, "[[ $BASH ]] && cat && readlink /proc/self/fd/0") == "/dev/null"


def test_a_closed_pipe_ends_its_writer_quietly(sandbox):
    assert sandbox.exec("yes | head -1", seconds=60).stderr == b""


def test_output_that_is_not_utf8_is_kept_exactly(sandbox):
    assert sandbox.exec(r"printf '\xff\0\xc3'", seconds=60).stdout == b"\xff\0\xc3"


@pytest.mark.parametrize(("command", "cause"), [("touch a\0", b"NUL"), ("touch a \udc80", b"surrogate")])
def test_a_command_that_is_not_text_is_refused_with_a_message(sandbox, command, cause):
    result = sandbox.exec(command, seconds=60)
    assert result.status == REFUSED
    assert cause in result.stderr
    assert sandbox.read("").files == {}


@pytest.mark.costly
def test_a_heredoc_of_a_megabyte_arrives_whole(sandbox, shell):
    text = "a $1 'é' \"\\\" 🙂\n" * 60_000
    assert shell(sandbox, f"cat > big <<'END'\n{text}END\necho $#") == "0"
    assert sandbox.read("").files == {"big": text.encode()}


@pytest.mark.costly
def test_a_command_too_long_to_start_is_a_result(sandbox):
    result = sandbox.exec("#" * 8_000_000, seconds=60)
    assert result.status == 126
    assert b"too long" in result.stderr


def test_a_background_process_that_holds_stdout_does_not_delay_the_return(sandbox, processes):
    result = sandbox.exec("sleep 999 & echo started", seconds=60)
    assert (result.stdout, result.stopped) == (b"started\n", None)
    assert processes(sandbox) == 1


def test_a_background_process_can_write_after_its_command_has_returned(sandbox, shell):
    shell(sandbox, "mkfifo go done; (read <go; head -c 5000000 /dev/zero; echo $? >done) &")
    assert shell(sandbox, "echo >go; cat done") == "0"


@pytest.mark.costly
def test_a_background_flood_does_not_delay_the_return(sandbox):
    assert sandbox.exec("yes & sleep 0.05", seconds=60).stopped is None


def test_signalling_every_process_leaves_the_sandbox_working(sandbox, shell):
    sandbox.exec(
        "for signal in INT TERM STOP KILL; do kill -$signal $PPID -$PPID -1; done; kill 0", seconds=60
    )
    assert shell(sandbox, "echo alive") == "alive"


@pytest.mark.costly
def test_a_process_that_freezes_all_others_cannot_hang_the_sandbox(sandbox, shell):
    shell(sandbox, "(sleep 0.1; while :; do kill -STOP -1; done) &")
    assert any(sandbox.exec("sleep 0.01", seconds=0.3).stopped == "time" for _ in range(1000))
    assert shell(sandbox, "echo alive") == "alive"


def test_a_command_can_list_and_end_what_an_earlier_one_left(sandbox, shell, processes):
    pid = shell(sandbox, "sleep 999 & echo $!")
    assert shell(sandbox, f"until grep -q ^sleep /proc/{pid}/cmdline; do :; done; kill {pid}; echo $?") == "0"
    assert any(processes(sandbox) == 0 for _ in range(100))


@pytest.mark.costly
def test_children_that_end_meanwhile_make_no_call_of_a_shell_fail(sandbox):
    script = "for i in $(seq 60); do true & [ -d /tmp ] && [ -d /usr ] || echo failed; done"
    result = sandbox.run(["sh", "-c", script], {}, seconds=60)
    assert (result.status, result.stdout, result.stderr) == (0, b"", b"")


def test_files_are_used_by_their_absolute_paths(sandbox, python):
    code = """
import os, socket
os.makedirs("/tmp/a/b"); os.mkfifo("/dev/shm/pipe"); open("/tmp/a/f", "w").write("text")
os.link("/tmp/a/f", "/tmp/hard"); os.symlink("/tmp/a/f", "/workspace/soft"); os.truncate("/tmp/hard", 2)
os.chmod("/workspace/soft", 0o640); os.utime("/tmp/a/f", (7, 7)); os.rename("/tmp/hard", "/tmp/a/b/moved")
os.chdir("/tmp/a"); status = os.stat("b/moved"); os.unlink("b/moved"); os.rmdir("/tmp/a/b/")
server = socket.socket(socket.AF_UNIX); server.bind("/tmp/a/s"); server.listen()
socket.socket(socket.AF_UNIX).connect("s")
print(oct(status.st_mode), status.st_mtime, open("/workspace/soft").read(), *sorted(os.listdir("/tmp/a")))
"""
    assert python(sandbox, code) == "0o100640 7.0 te f s"


@pytest.mark.costly
def test_threads_and_signals_disturb_no_use_of_an_absolute_path(sandbox, python):
    code = """
import os, signal, threading
signal.signal(signal.SIGALRM, lambda *_: None); signal.siginterrupt(signal.SIGALRM, False)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
def use(name):
    for _ in range(60): os.mkdir(name); os.stat(name); os.rmdir(name)
    os.mkdir(name + "-done")
threads = [threading.Thread(target=use, args=(f"/tmp/{n}",)) for n in (1, 2)]
[thread.start() for thread in threads]; use("/tmp/0"); [thread.join() for thread in threads]
signal.setitimer(signal.ITIMER_REAL, 0)
print(*sorted(os.listdir("/tmp")))
"""
    assert python(sandbox, code) == "0-done 1-done 2-done"


def test_stop_ends_every_process_and_keeps_the_files(sandbox, shell, processes):
    shell(sandbox, "echo kept >file; setsid sleep 999 & sleep 999 &")
    sandbox.stop()
    assert processes(sandbox) == 0
    assert sandbox.read("").files == {"file": b"kept\n"}


@pytest.mark.parametrize("ending", ["stop", "close"])
def test_another_thread_can_end_a_running_command(sandbox, ending):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.exec, "touch started; sleep 999", seconds=60)
        while not sandbox.read("").files:
            assert sandbox.cpu_seconds() >= 0
        getattr(sandbox, ending)()
        if ending == "stop":
            assert (running.result().status, running.result().stopped) == (137, None)
        else:
            assert isinstance(running.exception(), BenchError)


def test_a_sandbox_outlives_the_thread_that_opened_it(make, shell):
    opened = []
    thread = threading.Thread(target=lambda: opened.append(make()))
    thread.start()
    thread.join()
    assert shell(opened[0], "sleep 0.1; echo alive") == "alive"


def test_a_closed_sandbox_closes_again_and_refuses_all_else(sandbox):
    sandbox.close()
    sandbox.close()
    for use in lambda: sandbox.exec("true", seconds=1), lambda: sandbox.read(""), sandbox.cpu_seconds:
        with pytest.raises(BenchError, match="closed"):
            use()


def test_written_files_are_the_sandbox_users_own(sandbox, shell):
    sandbox.write({"a/b/note": b"one\n", "script": b"#!/bin/sh\necho ran"})
    assert shell(sandbox, "echo two >>a/b/note && touch a/b/new && chmod 640 a/b/note && ./script") == "ran"
    assert sandbox.read("a").files == {"b/new": b"", "b/note": b"one\ntwo\n"}


@pytest.mark.parametrize("name", ["../out", "/tmp/out", "a/../../out", "", "a\0"])
@pytest.mark.costly
def test_a_write_outside_the_workspace_is_an_error(sandbox, name):
    with pytest.raises(BenchError, match="not a path inside"):
        sandbox.write({name: b""})


def test_a_write_follows_no_planted_link(sandbox, shell, tmp_path):
    (tmp_path / "victim").write_text("safe")
    shell(sandbox, f"ln -s {tmp_path} folder; ln -s {tmp_path}/victim file; mkfifo pipe")
    files = {"file": b"1", "folder/victim": b"2", "pipe": b"3"}
    sandbox.write(files)
    assert (tmp_path / "victim").read_text() == "safe"
    assert sandbox.read("").files == files


@pytest.mark.parametrize("folder", ["link", "link/inner", "real"])
def test_a_read_follows_no_planted_link(sandbox, shell, tmp_path, folder):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/secret").write_text("secret")
    shell(sandbox, f"ln -s {tmp_path} link; mkdir real; ln -s {tmp_path}/inner/secret real; mkfifo real/pipe")
    tree = sandbox.read(folder)
    assert tree.files == {}
    assert "link" in " ".join(tree.problems)


def test_a_missing_folder_reads_as_empty(sandbox):
    tree = sandbox.read("submission")
    assert (tree.files, tree.problems) == ({}, ())


def test_a_read_keeps_to_its_limits(sandbox):
    sandbox.write({"s/small": b"x", "s/large": b"x" * 11})
    assert sandbox.read("s", TreeLimits(file_bytes=10)).files == {"small": b"x"}
