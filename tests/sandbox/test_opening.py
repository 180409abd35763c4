"""Opening and ending a sandbox, and the machines on which it can't open."""

import os
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from aerbench.core.errors import BenchError, InputError
from aerbench.core.sandbox import Limits, View
from aerbench.sandbox import choosing, landlock, open_sandbox, programs

PTRACE, LANDLOCK_CREATE_RULESET = 101, 444
LINGER = "mkfifo ready never; (echo >ready; read) <>never & read <ready"
"""Leaves a process that needs nothing more of the supervisor, and so doesn't end just because that does."""
choose = choosing.chosen_sandbox.__wrapped__


@pytest.fixture(autouse=True)
def _no_sandbox_is_forced(monkeypatch):
    choosing.chosen_sandbox()
    for name in choosing.SANDBOXES:
        programs.supervisor_program(name)  # Some tests take the compiler away.
    monkeypatch.delenv("AER_SANDBOX", raising=False)


def wait_for_the_end(descriptors):
    for end in descriptors:
        ending = select.poll()
        ending.register(end, select.POLLIN)
        assert ending.poll(30_000)
        os.close(end)


def descendants(pid, children):
    return [each for child in children(pid) for each in (child, *descendants(child, children))]


def test_every_process_ends_and_no_file_stays_when_the_driver_is_killed(kind, children):
    code = "from aerbench.sandbox import open_sandbox; s = open_sandbox(); "
    code += f"r = s.exec('{LINGER}; mkdir -p a/b; chmod 0 a; env pwd -P', seconds=60); "
    code += "print(r.stdout.decode(), flush=True); s.exec('sleep 999', seconds=999)"
    environment = {**os.environ, "AER_SANDBOX": kind}
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, env=environment) as driver:
        workspace = Path(driver.stdout.readline().decode().strip())
        ends = [os.pidfd_open(pid) for pid in descendants(driver.pid, children)]
        assert len(ends) >= 3
        driver.kill()
    wait_for_the_end(ends)
    assert workspace == Path("/workspace") if kind == "bubblewrap" else not workspace.parent.exists()


def test_a_sandbox_that_dies_is_the_benchs_failure_and_leaves_no_process(make, shell, children, supervisor):
    sandbox = make()
    shell(sandbox, LINGER)
    pid = int(supervisor()["Pid"])
    ends = [os.pidfd_open(each) for each in (pid, *children(pid))]
    os.kill(pid, signal.SIGKILL)
    wait_for_the_end(ends)
    with pytest.raises(BenchError, match="ended unexpectedly"):
        sandbox.exec("true", seconds=60)


def test_a_landlock_sandbox_whose_keeper_is_killed_leaves_nothing(shell, children, supervisor):
    with closing(landlock.open_landlock(View(), Limits())) as sandbox:
        workspace = Path(shell(sandbox, f"{LINGER}; env pwd -P"))
        keeper = int(supervisor()["PPid"])
        ends = [os.pidfd_open(pid) for pid in descendants(keeper, children)]
        os.kill(keeper, signal.SIGKILL)
        wait_for_the_end(ends)
    assert not workspace.parent.exists()


def test_closing_leaves_no_descriptor_thread_or_process(make, children):
    def held():
        return len(list(Path("/proc/self/fd").iterdir())), threading.active_count(), children(os.getpid())

    before = held()
    with closing(make(View(commands=("target",)))) as sandbox:
        sandbox.exec("./target; sleep 999 &", seconds=60)
    with pytest.raises(BenchError):
        make(View(fixed={"../out": b""}))
    assert held() == before


def test_bubblewrap_is_chosen_where_it_works_and_landlock_where_it_does_not(without_namespaces, monkeypatch):
    assert (choose(), without_namespaces(choose)) == ("bubblewrap", "landlock")
    monkeypatch.setenv("PATH", "/nonexistent")
    assert choose() == "landlock"


def test_a_sandbox_can_be_forced_and_then_has_no_stand_in(kind, without_namespaces, monkeypatch):
    monkeypatch.setenv("AER_SANDBOX", kind)
    assert choose() == kind
    with pytest.raises(InputError, match="There is no sandbox") as raised:
        without_namespaces(choose, refused=(LANDLOCK_CREATE_RULESET,) if kind == "landlock" else ())
    assert "Or else" not in str(raised.value)


def test_an_unknown_sandbox_is_refused_with_the_choices(monkeypatch):
    monkeypatch.setenv("AER_SANDBOX", "docker")
    with pytest.raises(InputError, match="bubblewrap or landlock"):
        choose()


@pytest.mark.parametrize(
    ("refused", "remedy"), [(LANDLOCK_CREATE_RULESET, r"Linux 6\.12"), (PTRACE, "must allow")]
)
def test_where_neither_works_one_error_gives_both_remedies(without_namespaces, refused, remedy):
    with pytest.raises(InputError, match=f"user namespaces.*Or else.*{remedy}"):
        without_namespaces(choose, refused=(refused,))


def test_an_old_kernel_is_refused_with_the_one_to_install(monkeypatch):
    monkeypatch.setattr(landlock, "landlock_version", lambda: 4)
    assert "linux-generic-hwe-24.04" in choosing.obstacle_to("landlock")


def test_work_that_needs_bubblewrap_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(choosing, "chosen_sandbox", lambda: "landlock")
    monkeypatch.setenv("PATH", "/nonexistent")
    with pytest.raises(InputError, match=r"The forge needs the bubblewrap sandbox.*apt install bubblewrap"):
        choosing.require_bubblewrap("The forge")


def test_without_room_in_memory_landlock_uses_the_temporary_folder_which_no_mount_may_hold(
    monkeypatch, tmp_path, shell
):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(landlock, "_ROOM_BYTES", 2**62)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    with closing(landlock.open_landlock(View(), Limits())) as sandbox:
        assert shell(sandbox, "echo kept >/tmp/a; cat /tmp/a; realpath .").startswith(f"kept\n{tmp_path}")
    assert not list((tmp_path / "scratch").iterdir())
    with pytest.raises(InputError, match="every sandbox keeps its files"):
        landlock.open_landlock(View(mounts=(tmp_path,)), Limits())


def test_a_command_cannot_share_its_name_with_a_fixed_file():
    with pytest.raises(BenchError, match="plain name"):
        open_sandbox(View(commands=("target",), fixed={"target": b""}))


def test_without_bubblewrap_the_error_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install bubblewrap" in choosing.obstacle_to("bubblewrap")


@pytest.mark.parametrize(
    ("complaint", "remedy"),
    [
        ("bwrap: setting up uid map: Permission denied", "apparmor_restrict_unprivileged_userns"),
        ("bwrap: Unknown option --perms", "0.5 or later"),
    ],
)
def test_where_bubblewrap_fails_the_error_says_what_to_change(monkeypatch, tmp_path, complaint, remedy):
    (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho '{complaint}' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(InputError, match=f"{complaint}.*{remedy}"):
        choosing.SANDBOXES["bubblewrap"](View(), Limits())


@pytest.mark.costly
def test_the_cache_is_filled_at_once_by_many_then_reused_and_mended(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    build = programs.door_program.__wrapped__
    with ThreadPoolExecutor() as pool:
        (program,) = set(pool.map(lambda _: build(), range(3)))
    (cached,) = (tmp_path / "aerbench").iterdir()
    with monkeypatch.context() as patch:
        patch.setenv("CC", "absent")
        assert build() == program
    cached.write_bytes(cached.read_bytes()[:-1])
    assert build() == program


@pytest.mark.costly
def test_importing_needs_only_the_standard_library():
    code = "import sys; before = set(sys.modules); import aerbench.sandbox; "
    code += "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'aerbench'}\n"
