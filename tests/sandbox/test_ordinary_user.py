"""The conformance suite again, for a user who isn't root."""

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from aerbench.sandbox import programs

NOBODY = 65534
PYTEST = ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py")


def copy_suite(folder):
    """Root's own Python and checkout may be closed to others, so the suite runs from a copy on the system's."""
    for part in "core", "sandbox":
        shutil.copytree(programs.SOURCES.parents[1] / part, folder / "aerbench" / part)
    (folder / "aerbench/__init__.py").touch()
    for module in (Path(importlib.import_module(name).__file__) for name in PYTEST):
        if module.name == "__init__.py":
            shutil.copytree(module.parent, folder / module.parent.name)
        else:
            shutil.copy2(module, folder)
    not_again = shutil.ignore_patterns(
        Path(__file__).name, "test_compiler.py", "test_users.py", "__pycache__"
    )
    shutil.copytree(Path(__file__).parent, folder / "suite", ignore=not_again)
    (folder / "pytest.ini").write_text("[pytest]\nmarkers = costly\n")
    for name in "bubblewrap", "landlock":
        programs.supervisor_program(name)
    programs.door_program()
    shutil.copytree(programs._cache_folder(), folder / "cache/aerbench", ignore=folders_within)


def folders_within(folder, names):
    return [name for name in names if Path(folder, name).is_dir()]


def test_an_ordinary_user_passes_the_same_suite():
    as_root = os.getuid() == 0
    chosen = [] if os.environ.get("AER_TEST_ALL") else ["-m", "not costly"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy_suite(folder)
        if as_root:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", folder], check=True)
        python = "/usr/bin/python3" if as_root else sys.executable
        result = subprocess.run(
            [python, "-m", "pytest", "-q", "--assert=plain", f"--basetemp={folder}/temp", *chosen, "suite"],
            env={
                "PATH": os.environ["PATH"],
                "PYTHONPATH": name,
                "XDG_CACHE_HOME": f"{folder}/cache",
                "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            },
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=900,
            **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if as_root else {}),
        )
    print(result.stdout[-8000:], result.stderr)
    assert result.returncode == 0
