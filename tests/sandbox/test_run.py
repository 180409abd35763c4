import shutil
from pathlib import Path

import pytest

from aerbench.core.environment import REFUSED
from aerbench.core.errors import BenchError, InputError
from aerbench.core.sandbox import Start, View

SURVEY = "stat -c '%n %a' . /tmp /dev/shm; find . /tmp /dev/shm -mindepth 1; cat /proc/[0-9]*/comm"


def test_a_run_takes_files_and_gives_back_those_it_leaves(make):
    sandbox = make(View(fixed={"program": b'#!/bin/sh\nmkdir d; mv "$1" d/out; echo "$2"'}))
    result = sandbox.run(["./program", "in", "a b"], {"in": b"data", "kept": b""}, seconds=60)
    assert (result.status, result.stdout, result.files) == (0, b"a b\n", {"d/out": b"data", "kept": b""})


def test_python_runs_a_fixed_script_with_its_modules(make):
    sandbox = make(View(fixed={"submission/a/main.py": b"import part", "submission/a/part.py": b"print(7)"}))
    for _ in range(2):
        result = sandbox.run(["python3", "submission/a/main.py"], {}, seconds=60)
        assert (result.stdout, result.files) == (b"7\n", {})


@pytest.mark.parametrize(
    ("argv", "status"), [(["absent"], 127), (["./plain"], 126), ([], REFUSED), (["echo", "\0"], REFUSED)]
)
def test_a_program_that_cannot_start_is_a_result(sandbox, argv, status):
    result = sandbox.run(argv, {"plain": b"text"}, seconds=60)
    assert result.status == status
    assert result.stderr


@pytest.mark.parametrize("name", ["program", "../out", "first/inner"])
def test_a_file_that_cannot_be_placed_is_a_refusal(make, name):
    sandbox = make(View(fixed={"program": b"#!/bin/sh\necho real"}))
    files = {"first": b"", name: b"#!/bin/sh\necho fake"}
    assert sandbox.run(["./program"], files, seconds=60).status == (0 if "first" in name else REFUSED)
    result = sandbox.run(["./program"], {}, seconds=60)
    assert (result.stdout, result.files) == (b"real\n", {})


@pytest.mark.parametrize(
    "litter",
    [
        "touch a .b /tmp/c /dev/shm/d ~/e; mkfifo f",
        "setsid sleep 999 & sleep 999 &",
        "mkdir -p a/b/c /tmp/a/b; touch a/b/c/d; chmod 0 a/b/c a/b a /tmp/a /tmp /dev/shm .",
        "ln -s /usr a; mkdir b; ln -s .. b/up; ln -s /tmp/loop /tmp/loop",
        "mkdir -p .wipe-{0,1,2,4}/a/b/c; touch .wipe-3",
        pytest.param(
            'python3 -c \'import os\nfor _ in range(5000): os.mkdir("d"); os.chdir("d")\'',
            marks=pytest.mark.costly,
        ),
        "mkdir many; cd many; seq 2000 | xargs touch",
    ],
)
def test_a_run_leaves_nothing_for_the_next(sandbox, kind, litter):
    fresh = sandbox.run(["sh", "-c", SURVEY], {}, seconds=60).stdout
    littered = sandbox.run(["bash", "-c", litter], {}, seconds=60)
    assert littered.status == 0 or (kind, littered.stopped, "range" in litter) == ("landlock", "disk", True)
    assert sandbox.run(["sh", "-c", SURVEY], {}, seconds=60).stdout == fresh


def test_a_run_leaves_no_message_in_a_folders_attributes(sandbox):
    leave = "import os; os.utime('/tmp', (7, 7)); os.setxattr('/tmp', 'user.note', b'7')"
    find = "import os; print(os.stat('/tmp').st_mtime == 7); print(os.getxattr('/tmp', 'user.note'))"
    sandbox.run(["python3", "-c", leave], {}, seconds=60)
    assert sandbox.run(["python3", "-c", find], {}, seconds=60).stdout == b"False\n"


def test_a_run_sees_nothing_of_earlier_commands(sandbox, shell):
    fresh = sandbox.run(["sh", "-c", SURVEY], {}, seconds=60).stdout
    shell(sandbox, "touch a /tmp/b; sleep 999 &")
    sandbox.write({"c": b""})
    assert sandbox.run(["sh", "-c", SURVEY], {}, seconds=60).stdout == fresh


def test_a_run_past_its_time_is_stopped_and_keeps_its_files(sandbox):
    result = sandbox.run(["sleep", "999"], {"in": b"1"}, seconds=0.05)
    assert (result.stopped, result.files) == ("time", {"in": b"1"})


def test_the_files_of_a_result_are_bounded_and_regular(sandbox):
    script = "truncate -s 100M large; ln -s /etc/passwd link; mkfifo pipe; echo >small"
    assert sandbox.run(["sh", "-c", script], {}, seconds=60).files == {"small": b"\n"}


def test_fixed_files_cannot_be_changed(make, shell):
    sandbox = make(View(fixed={"top": b"1", "folder/inner": b"2"}))
    changes = "chmod 777 $f; echo x >$f; rm -rf $f; mv $f away; echo y >new; mv -fT new $f; ln -L $f l; echo >l; rm l"
    sandbox.exec(f"for f in top folder/inner folder; do {changes}; done", seconds=60)
    with pytest.raises(BenchError, match="read-only"):
        sandbox.write({"top": b"3"})
    assert shell(sandbox, "cat top folder/inner") == "12"


@pytest.mark.parametrize("folder", ["", "submission/"])
@pytest.mark.costly
def test_two_thousand_fixed_files_take_none_of_the_disk_or_the_result(make, folder):
    fixed = {f"{folder}{number}": b"x" * 16_000 for number in range(2000)}
    sandbox = make(View(fixed=fixed), disk_bytes=2**20)
    result = sandbox.run(["cp", f"{folder}1999", "out"], {}, seconds=60)
    assert result.files == {"out": b"x" * 16_000}


@pytest.mark.parametrize("files", [{}, {"in": b"kept"}])
def test_a_run_starts_with_its_input_its_variables_and_its_folder_and_the_next_has_none(sandbox, files):
    line = 'wc -c; echo "/workspace${PWD#*/workspace} $HOME $MINE"; echo out > out; echo beyond > /workspace/beyond'
    script = ["bash", "-c", line]
    start = Start(bytes(2**20), {"HOME": "/home", "MINE": "a=b"}, "a folder")
    result = sandbox.run(script, files, seconds=60, start=start)
    assert (result.stdout, result.files) == (
        b"1048576\n/workspace/a folder /home a=b\n",
        {**files, "out": b"out\n"},
    )
    assert sandbox.run(script, {}, seconds=60).stdout == b"0\n/workspace /tmp \n"


def test_a_sealed_program_runs_and_cant_read_itself_or_is_refused(make, kind):
    cat = Path(shutil.which("cat")).read_bytes()
    view = View(fixed={"open": cat, "sealed": cat}, sealed=("sealed",))
    if kind == "landlock":
        with pytest.raises(InputError, match=r"can't seal sealed.*bubblewrap"):
            make(view)
        return
    sandbox = make(view)
    assert sandbox.run(["./sealed", "open"], {}, seconds=60).stdout.startswith(b"\x7fELF")
    assert not sandbox.run(["./sealed", "sealed", "/proc/self/exe"], {}, seconds=60).stdout
    assert not sandbox.exec("chmod +r sealed; cat sealed", seconds=60).stdout


def test_make_can_start_a_program(sandbox):
    assert sandbox.run(["make", "-s"], {"Makefile": b"all:\n\tuname\n"}, seconds=60).stdout == b"Linux\n"
