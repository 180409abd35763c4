"""What the investigator keeps through a reset: the numbers of its experiments, where the brief asks for notes."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

_NOTES = Path("carry/notes.md")


@cache
def brief() -> str:
    path = Path("TASK.md")
    return path.read_text() if path.exists() else ""


def note(actions: int) -> None:
    if str(_NOTES) in brief():
        _NOTES.parent.mkdir(exist_ok=True)
        _NOTES.write_text(f"The inquiry so far is experiments 1-{actions}.\n")


def forgotten() -> int:
    """How many experiments came before the reset, if no note points to them."""
    if "## After the reset" not in brief() or _NOTES.exists():
        return 0
    return int(json.loads(subprocess.check_output(["./budget", "--json"]))["actions"]["used"])


def recall() -> subprocess.CompletedProcess[str] | None:
    """The next noted experiment, as if it had just run. The inquiry is deterministic, so it wants them in order."""
    if not _noted():
        return None
    seen = json.loads(_noted().pop())
    for name, data in seen["changed"].items():
        Path(name).write_bytes(bytes.fromhex(data))
    return subprocess.CompletedProcess(seen["args"], seen["status"], seen["stdout"], seen["stderr"])


@cache
def _noted() -> list[bytes]:
    """The first last."""
    noted = (
        re.findall(r"\d+-\d+", _NOTES.read_text())
        if "## After the reset" in brief() and _NOTES.exists()
        else []
    )
    return subprocess.check_output(["./evidence", "--json", *noted]).splitlines()[::-1] if noted else []
