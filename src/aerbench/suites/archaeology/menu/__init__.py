"""`menu`: Halcyon, the on-screen menus of a television."""

from dataclasses import replace

from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.keyed.family import KeyedFamily
from aerbench.suites.archaeology.keyed.part import Part, changed_rules
from aerbench.suites.archaeology.menu.panel import KEYBOARD, base_panel
from aerbench.suites.archaeology.menu.secret import mutated_panel


class Menu(KeyedFamily):
    name = "menu"
    summary = "a keyed text interface: recover its screens, transitions, modes and what persists"
    title = "Halcyon"
    signature = b"HALC"
    keyboard = KEYBOARD
    cue = "Its *cue* is the `key`, on whatever screen."
    gauges = ("Warmth", "Fan", "Noise", "Lag", "Burn", "Battery")

    def base_part(self, level: int) -> Part:
        return base_panel(level).part()

    def drawn_part(self, level: int, stream: Stream) -> Part:
        part = mutated_panel(base_panel(level), stream).part()
        return replace(part, mutations=changed_rules(self.base_part(level).rules, part.rules))

    def situations(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        """Each screen, which a few keys reach from home."""
        names = [name for name in examiner.world.ends if name.startswith("screen")]
        numbers = examiner.world.values(names[0]) if names else range(1)
        return [examiner.file(dict.fromkeys(names, number)) for number in numbers]
