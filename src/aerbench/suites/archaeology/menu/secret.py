"""What a secret changes in the panel: the tree of screens, the keys, the modes, and what persists."""

from dataclasses import replace

from aerbench.core.keys import Stream
from aerbench.suites.archaeology.menu.panel import KEYBOARD, Panel, Screen
from aerbench.suites.archaeology.mutations.rules import other_value

_ARROWS = KEYBOARD.words[:4]
_ENTERING = KEYBOARD.words[:5]
_CHANGE_CHANCE = 0.35


def mutated_panel(base: Panel, stream: Stream) -> Panel:
    home, *rest = (_setting(each, base, stream) if each.top else each for each in base.screens)
    hubs = [each.name for each in rest if not each.top]
    free = {name: stream.shuffled(_ENTERING) for name in (home.name, *hubs)}
    free[home.name] = [key for key in free[home.name] if key not in (home.raising, home.lowering)]
    screens = [home]
    for screen in rest:
        moves = screen.top and stream.chance(_CHANGE_CHANCE)
        wished = stream.choice(hubs) if moves else screen.parent
        parent = next(name for name in (wished, *hubs) if free[name])
        needs = stream.choice(["", "", "not locked", "expert"]) if base.modes and screen.top else screen.needs
        goes_home = stream.chance(_CHANGE_CHANCE)
        screens.append(
            replace(screen, parent=parent, key=free[parent].pop(), needs=needs, goes_home=goes_home)
        )
    # The lock can always be undone, as its screen is home. No screen that toggles a mode asks for `expert`.
    modes = [
        replace(
            mode,
            screen=home.name if mode.name == "locked" else stream.choice(hubs),
            volatile=stream.chance(0.5),
        )
        for mode in base.modes
    ]
    return Panel(tuple(screens), tuple(stream.shuffled(base.numbers)), tuple(modes))


def _setting(screen: Screen, base: Panel, stream: Stream) -> Screen:
    raising, lowering = stream.sample(_ARROWS, 2)
    step, expert_step = stream.sample([size for size in range(2, 12) if size != screen.step], 2)
    is_home, has_modes = not screen.parent, bool(base.modes)
    return replace(
        screen,
        start=other_value(stream, screen.start, 0.7 * screen.start, 1.3 * screen.start),
        top=other_value(stream, screen.top, 0.9 * screen.top, 1.5 * screen.top),
        step=step,
        expert_step=expert_step * (has_modes and stream.chance(_CHANGE_CHANCE)),
        drafted=not is_home and stream.chance(0.5),
        volatile=stream.chance(_CHANGE_CHANCE) or not has_modes,
        raising=raising,
        lowering=lowering,
    )
