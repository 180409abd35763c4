"""The small programs that tests forge, each forged once for all of pytest's workers."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

from aerbench.api.forging import forge
from aerbench.core.files import read_tree, write_tree
from aerbench.core.task import Task
from aerbench.lab.forge import fetching

PROGRAMS = Path(__file__).with_name("forge") / "programs"
QUICK = b"search_runs: 200\nmutants: 3\n"


def copy_of(name, parent, choices=QUICK):
    original = Path(fetching.__file__).with_name("example") if name == "tally" else PROGRAMS / name
    folder = shutil.copytree(original, parent / name)
    if not (folder / "forge.yaml").exists():
        (folder / "forge.yaml").write_bytes(choices)
    return folder


def as_repository(folder):
    for words in ("init -q", "add .", "-c user.name=tests -c user.email=tests@localhost commit -qm all"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    return folder.as_uri()


def forged(name):
    """The task's folder and its card. The source lies beside it, under a path with spaces."""
    home = Path(os.environ["AER_TEST_TASKS"], f"forged {name}")
    home.mkdir(exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / name).exists():
            _prepare(name, home)
        before = read_tree(home / name)
        card = forge(home / name, out=home / "task")
        assert read_tree(home / name) == before
        return home / "task", card


def forged_task(name):
    return Task.load(forged(name)[0])


def _prepare(name, home):
    source = copy_of(name, home)
    if name == "ruler":
        with (source / "Cargo.toml").open("a") as manifest:
            manifest.write(f'measure = {{ git = "{as_repository(copy_of("measure", home))}" }}\n')
    if name == "mirror":
        write_tree(source, {"docs/internals.txt": b"How it works:\n" + (source / "mirror.c").read_bytes()})
