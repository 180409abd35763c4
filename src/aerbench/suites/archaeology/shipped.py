"""The families that ship, and the presets on them."""

from aerbench.core.protocols import Suite
from aerbench.suites.archaeology.archive import Archive
from aerbench.suites.archaeology.events import Events
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.menu import Menu
from aerbench.suites.archaeology.presets.choice import Preset
from aerbench.suites.archaeology.presets.clone import Clone
from aerbench.suites.archaeology.presets.mini import Mini, MiniSim
from aerbench.suites.archaeology.presets.versions import Versions
from aerbench.suites.archaeology.sim import Sim
from aerbench.suites.archaeology.suite import Archaeology
from aerbench.suites.archaeology.vm import Vm

FAMILIES: tuple[Family, ...] = (Sim(), Vm(), Archive(), Events(), Menu())
SHIPPED: dict[str, Suite] = {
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
}
