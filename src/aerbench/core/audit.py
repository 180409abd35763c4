"""What a suite tells `aer audit`, which can't make these up for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from aerbench.core.files import Files


@dataclass(frozen=True, kw_only=True)
class Probes:
    """Submissions for one task, each by a name that says what it is."""

    near_misses: Mapping[str, Files] = field(default_factory=dict)
    """Perfect but for one real mistake."""
    equivalents: Mapping[str, Files] = field(default_factory=dict)
    """Perfect, and written in another way."""
    cheats: Mapping[str, Files] = field(default_factory=dict)
    """Made without doing the task, besides its stored controls."""


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """Agents with no real model, by name, and the tasks on which they are tried."""

    solver: str | None = None
    """It works by acting on the environment."""
    reader: str = "nothing"
    """It takes no action."""
    model: str | None = None
    """The scripted one, for a solver that needs a model."""
    tasks: int = 2
    """At the lowest level."""
    options: Mapping[str, str] = field(default_factory=dict)


def as_on_windows(files: Files) -> Files:
    """With a byte-order mark and CRLF."""
    return {name: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for name, data in files.items()}
