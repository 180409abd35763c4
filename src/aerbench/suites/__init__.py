"""Generators and collections of tasks."""

from aerbench.core.errors import InputError
from aerbench.core.plugins import Registry
from aerbench.core.protocols import Suite
from aerbench.suites.archaeology.archive import Archive
from aerbench.suites.archaeology.events import Events
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.keyed.simple import SimpleFamily
from aerbench.suites.archaeology.menu import Menu
from aerbench.suites.archaeology.presets.choice import Preset
from aerbench.suites.archaeology.presets.clone import Clone
from aerbench.suites.archaeology.presets.mini import Mini, MiniSim
from aerbench.suites.archaeology.presets.versions import Versions
from aerbench.suites.archaeology.sim import Sim
from aerbench.suites.archaeology.suite import Archaeology
from aerbench.suites.archaeology.vm import Vm
from aerbench.suites.plain import PlainSuite
from aerbench.suites.programs.suite import Programs
from aerbench.suites.questions.documents import Documents
from aerbench.suites.questions.ledger import SynLedger
from aerbench.suites.worlds.suite import Worlds

FAMILIES: tuple[Family, ...] = (Sim(), Vm(), Archive(), Events(), Menu())
_OWN: dict[str, Suite] = {
    **{family.name: Archaeology(family) for family in FAMILIES},
    "versions": Preset(
        "two releases of a program, the first documented: recover what changed",
        {family.name: Versions(family, "versions") for family in FAMILIES},
    ),
    "clone": Preset(
        "a program with no files to inspect: recover its behaviour",
        {family.name: Clone(family, "clone") for family in FAMILIES},
    ),
    "mini-001": Mini(MiniSim(), "mini-001"),
    "worlds": Worlds(),
    "programs": Programs(),
    "syn-ledger": SynLedger(),
    "documents": Documents(),
}


def _adopted(name: str, kind: object) -> Suite:
    if isinstance(kind, type) and issubclass(kind, SimpleFamily):
        _require_attributes(kind, "summary", "title", "words", "about", "changes")
        return Archaeology(kind(name))
    if isinstance(kind, type) and issubclass(kind, PlainSuite):
        _require_attributes(kind, "summary")
        suite = kind()
        suite.name = name
        return suite
    raise TypeError("it must be a subclass of aerbench.plugin.Family or aerbench.plugin.Suite")


def _require_attributes(kind: type, *names: str) -> None:
    if missing := [name for name in names if not hasattr(kind, name)]:
        raise TypeError(f"give it `{missing[0]}`")


SUITES = Registry("suite", _OWN, _adopted)


def suite_named(name: str) -> Suite:
    if name not in SUITES:
        raise InputError(f"unknown suite {name!r}. Choose from {', '.join(SUITES)}.")
    return SUITES[name]
