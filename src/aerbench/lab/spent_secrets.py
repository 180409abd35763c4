"""This user's list of secrets that have been revealed, by their fingerprints."""

import os
from pathlib import Path


def _mark(fingerprint: str) -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path("~/.local/state").expanduser()
    return Path(state, "aerbench", "spent", fingerprint)


def is_spent(fingerprint: str) -> bool:
    return os.access(_mark(fingerprint), os.F_OK)


def mark_spent(fingerprint: str) -> None:
    _mark(fingerprint).parent.mkdir(parents=True, exist_ok=True)
    _mark(fingerprint).touch()
