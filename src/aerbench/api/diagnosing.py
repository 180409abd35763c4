"""`aer doctor`."""

import os
import platform
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from shlex import quote
from typing import get_args

from aerbench.core.conditions import Tools
from aerbench.core.errors import AerError, InputError
from aerbench.core.sandbox import View
from aerbench.sandbox import chosen_sandbox, open_sandbox
from aerbench.sandbox.compiler import compile_c, find_compiler
from aerbench.sandbox.toolkits import offered, require_tools, withheld
from aerbench.suites.programs.host import require_sealing

_SECONDS = 30


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    """What was found or, where it failed, what to install or change."""
    needed: bool = True
    """Whether every run needs it."""


def doctor() -> list[Finding]:
    """Tries each thing that a run needs on this machine."""
    trials = {"system": _system, "compiler": _compiler, "sandbox": _sandbox, "python in the sandbox": _python}
    profiles = (_finding(f"tools {name}", partial(_profile, name)) for name in get_args(Tools))
    return [
        *(_finding(name, trial) for name, trial in trials.items()),
        *(replace(finding, needed=False) for finding in (*profiles, _finding("forge", _forge))),
    ]


def _finding(name: str, trial: Callable[[], str]) -> Finding:
    try:
        return Finding(name, True, trial())
    except (AerError, OSError) as error:
        return Finding(name, False, str(error))


def _system() -> str:
    if sys.platform != "linux":
        raise InputError("aerbench needs Linux. Use a virtual machine, or WSL 2.")
    return f"Linux {platform.release()}, {platform.machine()}, Python {platform.python_version()}"


def _compiler() -> str:
    compile_c("int main(void) { return 0; }")
    return f"{' '.join(find_compiler())} builds native programs"


def _in_sandbox(command: str, view: View = View()) -> str:
    with closing(open_sandbox(view)) as sandbox:
        result = sandbox.exec(command, seconds=_SECONDS)
    if result.status:
        raise InputError(
            f"`{command}` failed in the sandbox: {result.stderr.decode(errors='replace').strip()}"
        )
    return result.stdout.decode(errors="replace").strip()


def _sandbox() -> str:
    name = chosen_sandbox()
    with socket.create_server(("127.0.0.1", 0)) as server:
        breaches = {
            "the network": f": </dev/tcp/127.0.0.1/{server.getsockname()[1]}",
            "a capability": "! grep -qx 'CapEff:.0*' /proc/self/status",
            "the bench's files": f"grep -q . {quote(f'/proc/self/root{__file__}')}",
            "the bench's process": f'[ "$(xargs -0 </proc/{os.getpid()}/cmdline)" = {quote(" ".join(sys.orig_argv))} ]',
        }
        found = _in_sandbox(
            "; ".join(f"if {test}; then echo {quote(what)}; fi" for what, test in breaches.items())
        )
    if found:
        raise InputError(
            f"{name} ran, but left {found.splitlines()[0]} within reach. Update the system's kernel and packages."
        )
    return f"{name} works, with no network, no capabilities and nothing of the bench's in reach"


def _forge() -> str:
    require_sealing()
    return "programs can be sealed, for `aer forge` and the suite `programs`"


def _python() -> str:
    return _in_sandbox("python3 --version")


def _profile(tools: Tools) -> str:
    require_tools(tools)
    programs = ["python3", *offered(tools)]
    _in_sandbox(" && ".join(f"{name} --version" for name in programs), View(withheld=withheld(tools)))
    return "typed tools, and no shell" if tools == "T0" else f"a shell, {', '.join(programs)}"
