"""Isolation for untrusted programs. `aerbench.core.sandbox` is the contract."""

from functools import cache

from aerbench.core.errors import BenchError
from aerbench.core.sandbox import Limits, Sandbox, View
from aerbench.sandbox.bubblewrap import open_bubblewrap

__all__ = ["chosen_sandbox", "open_sandbox"]


@cache
def chosen_sandbox() -> str:
    """The name of the sandbox that this process uses. Where none can work, an InputError says what to change."""
    open_bubblewrap(View(), Limits()).close()
    return "bubblewrap"


def open_sandbox(view: View = View(), limits: Limits = Limits()) -> Sandbox:
    """A new sandbox, which the caller closes. Where none can work, an InputError says what to change."""
    taken = {name.partition("/")[0] for name in view.fixed}
    for command in view.commands:
        if "/" in command or command in taken:
            raise BenchError(f"The command {command!r} needs a plain name that no fixed file has.")
    return open_bubblewrap(view, limits)
