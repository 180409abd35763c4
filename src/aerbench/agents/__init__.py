"""The agents that ship with the bench. None of them can import a suite, so none can see a truth."""

from collections.abc import Callable
from dataclasses import dataclass

from aerbench.agents.command import ProgramAgent
from aerbench.agents.control import ControlAgent
from aerbench.core.errors import InputError
from aerbench.core.files import Files
from aerbench.core.protocols import Agent


@dataclass(frozen=True)
class BuiltIn:
    summary: str
    make: Callable[[Files], Agent]
    """Is given the task's control of the same name, which is empty where it has none."""


AGENTS = {
    "nothing": BuiltIn("hands in nothing", ControlAgent),
    "random": BuiltIn("hands in a valid guess", ControlAgent),
    "memoriser": BuiltIn("hands in the perfect answer for the manual's version", ControlAgent),
    "static": BuiltIn(
        "reads the manual and the samples, and takes no action", lambda _: ProgramAgent("static")
    ),
    "investigator": BuiltIn("experiments, with no model", lambda _: ProgramAgent("investigator")),
}


def agent_named(name: str) -> BuiltIn:
    if name not in AGENTS:
        raise InputError(f"unknown agent {name!r}. Choose from {', '.join(AGENTS)}, or give --agent-cmd.")
    return AGENTS[name]
