"""The agents that ship with the bench. None of them can import a suite, so none can see a truth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from aerbench.agents.command import ProgramAgent
from aerbench.agents.control import ControlAgent
from aerbench.agents.harness_files import agent_of, names_a_file
from aerbench.agents.runtimes import HARNESSES, Runtime, shipped
from aerbench.agents.shell import ShellAgent
from aerbench.core.errors import InputError
from aerbench.core.files import Files
from aerbench.core.model import ModelSpec
from aerbench.core.plugins import Registry
from aerbench.core.protocols import Agent
from aerbench.models.pricing import context_window


@dataclass(frozen=True)
class BuiltIn:
    summary: str
    make: Callable[[Files, ModelSpec | None], Agent]
    """Is given the task's control of the same name, which is empty where it has none."""
    needs_model: bool = False
    needs_shell: bool = True


def _control(answer: Files, _: ModelSpec | None) -> Agent:
    return ControlAgent(answer)


def _shell(_: Files, model: ModelSpec | None) -> Agent:
    return ShellAgent(_context(model))


def _context(model: ModelSpec | None) -> int | None:
    return context_window(model) if model else None


def _harness(name: str) -> BuiltIn:
    def make(_: Files, model: ModelSpec | None) -> Agent:
        return Runtime(shipped(name), _context(model))

    return BuiltIn(shipped(name).summary, make, needs_model=True)


_OWN: dict[str, Callable[[], BuiltIn]] = {
    "shell": partial(BuiltIn, "a model with a bash tool", _shell, needs_model=True, needs_shell=False),
    "nothing": partial(BuiltIn, "hands in nothing", _control, needs_shell=False),
    "random": partial(BuiltIn, "hands in a valid guess", _control, needs_shell=False),
    "memoriser": partial(
        BuiltIn, "hands in the perfect answer for the manual's version", _control, needs_shell=False
    ),
    "static": partial(
        BuiltIn, "reads the manual and the samples, and takes no action", lambda *_: ProgramAgent("static")
    ),
    "investigator": partial(BuiltIn, "experiments, with no model", lambda *_: ProgramAgent("investigator")),
    **{name: partial(_harness, name) for name in HARNESSES},
}


def _adopted(_: str, kind: Any) -> BuiltIn:
    if not (isinstance(kind, type) and hasattr(kind, "run")):
        raise TypeError("it must be a class with a method `run(session)`")
    return BuiltIn(getattr(kind, "summary", ""), lambda *_: kind(), getattr(kind, "needs_model", False))


AGENTS = Registry("agent", _OWN, _adopted)


def names_a_harness(agent: str) -> bool:
    """A user's file or folder. `./g3` is a folder, and `g3` the built-in agent."""
    return names_a_file(agent) or "/" in agent or (agent not in AGENTS and Path(agent).is_dir())


def agent_named(name: str, harness: str | None = None) -> BuiltIn:
    """`harness` is the text of a user's file, which then defines it."""
    if harness is not None:
        return BuiltIn(name, lambda _, model: agent_of(harness, _context(model)), needs_model=True)
    if name not in AGENTS:
        raise InputError(
            f"unknown agent {name!r}. Choose from {', '.join(AGENTS)}, "
            "or give a harness's file or folder, or --agent-cmd."
        )
    return AGENTS[name]
