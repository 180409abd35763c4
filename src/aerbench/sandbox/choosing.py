"""Which sandbox this process uses."""

import os
from collections.abc import Callable
from contextlib import closing
from functools import cache

from aerbench.core.errors import InputError
from aerbench.core.sandbox import Limits, Sandbox, View
from aerbench.sandbox.bubblewrap import open_bubblewrap
from aerbench.sandbox.landlock import open_landlock, try_out

SANDBOXES: dict[str, Callable[[View, Limits], Sandbox]] = {
    "bubblewrap": open_bubblewrap,
    "landlock": open_landlock,
}
"""In order of preference."""


@cache
def chosen_sandbox() -> str:
    """The name of the sandbox that this process uses. Where none can work, an InputError says what to change."""
    forced = os.environ.get("AER_SANDBOX")
    if forced and forced not in SANDBOXES:
        raise InputError(f"AER_SANDBOX is {forced!r}. Set it to {' or '.join(SANDBOXES)}, or unset it.")
    obstacles = []
    for name in [forced] if forced else SANDBOXES:
        if (obstacle := obstacle_to(name)) is None:
            return name
        obstacles.append(obstacle)
    first, *others = dict.fromkeys(obstacles)
    raise InputError(" Or else: ".join([f"There is no sandbox. {first}", *others]))


def obstacle_to(name: str) -> str | None:
    """Why this sandbox can't work here, and what to change."""
    try:
        with closing(SANDBOXES[name](View(), Limits())) as sandbox:
            if name == "landlock":
                try_out(sandbox)
    except InputError as error:
        return str(error)
    return None


def require_bubblewrap(subject: str) -> None:
    """For work that needs sealed files."""
    if chosen_sandbox() != "bubblewrap":
        raise InputError(
            f"{subject} needs the bubblewrap sandbox, because Landlock can't let a program run and not be read. "
            f"{obstacle_to('bubblewrap') or 'Unset AER_SANDBOX.'}"
        )
