"""Opening and ending a sandbox, and the machines on which it can't open."""

import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from aerbench.core.errors import BenchError, InputError
from aerbench.core.sandbox import View
from aerbench.sandbox import open_sandbox, programs

PACKAGE = programs.SOURCES.parents[1]
ORDINARY_USER = Path(__file__).with_name("ordinary_user.py")


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return {int(child) for path in lists for child in path.read_text().split()}


def test_an_ordinary_user_gets_the_same_sandbox():
    as_root = os.getuid() == 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in "core", "sandbox":
            shutil.copytree(PACKAGE / part, folder / "aerbench" / part)
        shutil.copy(ORDINARY_USER, folder)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
        user = {"user": 65534, "group": 65534, "extra_groups": []} if as_root else {}
        result = subprocess.run(
            ["/usr/bin/python3" if as_root else sys.executable, folder / ORDINARY_USER.name],
            env={"PATH": os.environ["PATH"], "HOME": "/nonexistent"},
            cwd=folder,
            capture_output=True,
            timeout=120,
            **user,
        )
    assert result.returncode == 0, result.stderr.decode()


def test_every_process_ends_when_the_driver_is_killed():
    code = "from aerbench.sandbox import open_sandbox; s = open_sandbox(); "
    code += "s.exec('sleep 999 &', seconds=60); print(flush=True); s.exec('sleep 999', seconds=999)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as driver:
        driver.stdout.readline()
        (bwrap,) = children(driver.pid)
        (supervisor,) = children(bwrap)
        ends = [os.pidfd_open(pid) for pid in (bwrap, supervisor, *children(supervisor))]
        driver.kill()
    for end in ends:
        ending = select.poll()
        ending.register(end, select.POLLIN)
        assert ending.poll(30_000)
        os.close(end)


def test_a_sandbox_that_dies_is_the_benchs_failure():
    before = children(os.getpid())
    with closing(open_sandbox()) as sandbox:
        (bwrap,) = children(os.getpid()) - before
        os.kill(*children(bwrap), signal.SIGKILL)
        with pytest.raises(BenchError, match="ended unexpectedly"):
            sandbox.exec("true", seconds=60)


def test_closing_leaves_no_descriptor_thread_or_process():
    def held():
        return len(list(Path("/proc/self/fd").iterdir())), threading.active_count(), children(os.getpid())

    before = held()
    with closing(open_sandbox(View(commands=("target",)))) as sandbox:
        sandbox.exec("./target; sleep 999 &", seconds=60)
    with pytest.raises(BenchError):
        open_sandbox(View(fixed={"../out": b""}))
    assert held() == before


def test_a_command_cannot_share_its_name_with_a_fixed_file():
    with pytest.raises(BenchError, match="plain name"):
        open_sandbox(View(commands=("target",), fixed={"target": b""}))


def test_without_bubblewrap_the_error_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install bubblewrap"):
        open_sandbox()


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
        open_sandbox()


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


def test_importing_needs_only_the_standard_library():
    code = "import sys; before = set(sys.modules); import aerbench.sandbox; "
    code += "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'aerbench'}\n"
