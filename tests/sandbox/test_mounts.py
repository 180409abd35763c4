import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import aerbench
from aerbench.core.errors import InputError
from aerbench.core.files import write_tree
from aerbench.core.sandbox import View
from aerbench.sandbox import layout

PACKAGE = Path(aerbench.__file__).parent


@pytest.fixture(params=[pytest.param(0o755, marks=pytest.mark.costly), 0o700], ids=["open", "closed"])
def folder(request, tmp_path):
    folder = tmp_path / "my agent"
    write_tree(folder, {"tool": b"#!/bin/sh\necho ran", "lib/data": b"data", "run/private/truth": b"secret"})
    (folder / "alias").symlink_to("lib/data")
    for path in folder, *folder.rglob("*"):
        path.chmod(request.param)
    return folder


def test_a_mount_is_usable_at_its_own_path(make, shell, folder):
    sandbox = make(View(mounts=(folder,)))
    assert shell(sandbox, f"cd '{folder}'; ./tool; cat lib/data alias") == "ran\ndatadata"


def test_a_single_file_is_shown_without_its_neighbours(make, shell, folder):
    sandbox = make(View(mounts=(folder / "tool",)))
    assert shell(sandbox, f"cd '{folder}'; ./tool; ls") == "ran\ntool"


def test_a_relative_mount_is_taken_from_the_current_folder(make, shell, folder, monkeypatch):
    monkeypatch.chdir(folder / "run")
    assert shell(make(View(mounts=(Path("../lib"),))), f"cat '{folder}/lib/data'") == "data"


def test_a_mount_is_read_only(make, shell, folder):
    (folder / "lib").chmod(0o777)
    (folder / "lib/data").chmod(0o666)
    shell(make(View(mounts=(folder,))), f"cd '{folder}'; ! touch new && ! touch lib/new && ! echo >lib/data")


def test_a_mount_under_tmp_outlasts_every_run(make, folder):
    with tempfile.NamedTemporaryFile(dir="/tmp") as reserved:
        link = Path(reserved.name + "-link")
        link.symlink_to(folder)
        try:
            sandbox = make(View(mounts=(link,)))
            sandbox.run(["sh", "-c", f"mv {link} /workspace; rm -rf {link} {link}/"], {}, seconds=60)
            assert sandbox.run([f"{link}/tool"], {}, seconds=60).stdout == b"ran\n"
        finally:
            link.unlink()


@pytest.mark.costly
def test_a_mounted_venv_works_without_its_copy_of_the_bench(make, shell, tmp_path):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/python*/site-packages")
    write_tree(packages, {"agent.py": b"print('agent')", "aerbench/truth.py": b""})
    sandbox = make(View(mounts=(venv,)))
    assert shell(sandbox, f"{venv}/bin/python -m agent; ls -A {packages}/aerbench") == "agent"


@pytest.mark.parametrize("linked", ["neither", "mount", "hidden"])
def test_a_hidden_folder_is_empty_by_every_path(make, shell, folder, linked):
    link = folder.with_name("link")
    link.symlink_to(folder)
    mount, above = (link if linked == "mount" else folder), (link if linked == "hidden" else folder)
    sandbox = make(View(mounts=(mount, folder / "run"), hidden=(above / "run/private",)))
    assert shell(sandbox, f"cat '{mount}/lib/data'; find '{mount}/run' '{folder}/run' -type f; :") == "data"
    ways = f"'{mount}/run/private' '/proc/self/root{folder}/run/private' run/private"
    looked = sandbox.exec(
        f'cd \'{folder}\'; for way in {ways}; do ls "$way"; cat "$way/truth"; done', seconds=60
    )
    assert looked.stdout == b""


def test_a_hidden_folder_that_is_made_later_stays_out_of_sight(make, shell, folder):
    sandbox = make(View(mounts=(folder,), hidden=(folder / "lib/later/private",)))
    write_tree(folder, {"lib/later/private/truth": b"secret"})
    assert shell(sandbox, f"ls '{folder}/lib'") == "data"


def test_a_withheld_program_is_out_of_reach_and_left_as_it_was(make, shell, folder, monkeypatch):
    monkeypatch.setattr(layout, "_SYSTEM", (*layout._SYSTEM, str(folder)[1:]))
    folder.chmod(0o755)
    (folder / "lib").chmod(0o755)
    sandbox = make(View(withheld=(folder / "tool",)))
    assert shell(sandbox, f"cd '{folder}'; ./tool; cat tool \"$PWD/tool\"; ls lib") == "data"
    assert (folder / "tool").read_bytes() == b"#!/bin/sh\necho ran"


def test_a_link_that_leads_out_of_view_leads_nowhere(make, shell, folder):
    (folder / "lib/out").symlink_to(folder / "tool")
    shell(make(View(mounts=(folder / "lib",))), f"[ -L '{folder}/lib/out' ] && ! [ -e '{folder}/lib/out' ]")


def test_a_hidden_system_folder_is_empty(make, shell):
    assert shell(make(View(hidden=(Path("/usr/share"),))), "ls -A /usr/share") == ""


def test_the_bench_itself_is_empty_under_a_mount(make, shell):
    assert shell(make(View(mounts=(PACKAGE.parent,))), f"ls -A '{PACKAGE}'") == ""


def test_the_hosts_other_files_are_absent(sandbox, shell, folder):
    shell(sandbox, f"! ls '{folder}' && ! ls '{__file__}' && ! ls /etc/shadow && ! ls /var /sys")


@pytest.mark.parametrize("inner", ["run", "run/private/truth", "shortcut"])
def test_a_mount_inside_a_hidden_folder_is_refused(make, folder, inner):
    (folder / "shortcut").symlink_to("run/private")
    with pytest.raises(InputError, match="must not see"):
        make(View(mounts=(folder / inner,), hidden=(folder / "run",)))


@pytest.mark.parametrize("name", ["absent", "dangling", "loop"])
def test_a_mount_that_does_not_exist_is_refused(make, tmp_path, name):
    (tmp_path / "dangling").symlink_to("absent")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match="doesn't exist"):
        make(View(mounts=(tmp_path / name,)))


@pytest.mark.parametrize("path", ["/", "/tmp", "/proc/sys", "/dev"])
def test_a_mount_over_the_sandboxs_own_folders_is_refused(make, path):
    with pytest.raises(InputError, match="has its own"):
        make(View(mounts=(Path(path),)))


def test_too_many_closed_entries_are_refused_with_the_remedy(tmp_path):
    write_tree(tmp_path, {str(number): b"" for number in range(layout.MAX_PIECES + 1)})
    tmp_path.chmod(0o700)
    with pytest.raises(InputError, match="chmod"):
        layout.lay_out(View(mounts=(tmp_path,)), as_nobody=True)
