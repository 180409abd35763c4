"""Isolation for untrusted programs. `aerbench.core.sandbox` is the contract."""

from aerbench.core.errors import BenchError
from aerbench.core.sandbox import Limits, Sandbox, View
from aerbench.sandbox.choosing import SANDBOXES, chosen_sandbox, require_bubblewrap

__all__ = ["chosen_sandbox", "open_sandbox", "require_bubblewrap"]


def open_sandbox(view: View = View(), limits: Limits = Limits()) -> Sandbox:
    """A new sandbox, which the caller closes. Where none can work, an InputError says what to change."""
    taken = {name.partition("/")[0] for name in view.fixed}
    for command in view.commands:
        if "/" in command or command in taken:
            raise BenchError(f"The command {command!r} needs a plain name that no fixed file has.")
    return SANDBOXES[chosen_sandbox()](view, limits)
