"""`events`: Wayhouse, the event engine of a roadside inn."""

from dataclasses import replace

from aerbench.core.keys import Stream
from aerbench.suites.archaeology.events.script import KEYBOARD, base_script
from aerbench.suites.archaeology.events.secret import mutated_script
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.keyed.family import KeyedFamily
from aerbench.suites.archaeology.keyed.part import Part, changed_rules

_SITUATIONS = 10


class Events(KeyedFamily):
    name = "events"
    summary = "an event engine: recover its triggers, priorities, hidden flags and chains"
    title = "Wayhouse"
    signature = b"WAYH"
    keyboard = KEYBOARD
    cue = "Its *cue* is the `signal`, whether or not an event fires."
    gauges = ("Drovers", "Pilgrims", "Soldiers", "Players", "Carters", "Gentry")
    sweep_actions = 100

    def base_part(self, level: int) -> Part:
        return base_script(level).part()

    def drawn_part(self, level: int, stream: Stream) -> Part:
        part = mutated_script(base_script(level), stream).part()
        return replace(part, mutations=changed_rules(self.base_part(level).rules, part.rules))

    def situations(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        """A sequel is met only just after its cause, so one save has each pending."""
        played = [KEYBOARD.played(examiner, stream, 3 * turn) for turn in range(_SITUATIONS)]
        names = [name for name in examiner.world.ends if name.startswith("pending")]
        numbers = examiner.world.values(names[0])[1:] if names else ()
        return [*played, *(examiner.file(dict.fromkeys(names, number)) for number in numbers)]
