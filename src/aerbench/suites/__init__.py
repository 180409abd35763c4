"""Generators and collections of tasks."""

from aerbench.core.errors import InputError
from aerbench.core.protocols import Suite
from aerbench.suites.archaeology.archive import Archive
from aerbench.suites.archaeology.events import Events
from aerbench.suites.archaeology.menu import Menu
from aerbench.suites.archaeology.sim import Sim
from aerbench.suites.archaeology.suite import Archaeology
from aerbench.suites.archaeology.vm import Vm
from aerbench.suites.worlds.suite import Worlds

SUITES: dict[str, Suite] = {
    "sim": Archaeology(Sim()),
    "vm": Archaeology(Vm()),
    "archive": Archaeology(Archive()),
    "events": Archaeology(Events()),
    "menu": Archaeology(Menu()),
    "worlds": Worlds(),
}


def suite_named(name: str) -> Suite:
    if name not in SUITES:
        raise InputError(f"unknown suite {name!r}. Choose from {', '.join(SUITES)}.")
    return SUITES[name]
