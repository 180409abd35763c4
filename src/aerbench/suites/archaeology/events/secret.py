"""What a secret changes in the script: triggers, priorities, amounts, chains, and what happens only once."""

from dataclasses import replace

from aerbench.core.keys import Stream
from aerbench.suites.archaeology.events.script import KEYBOARD, Event, Script, subject_of
from aerbench.suites.archaeology.keyed.part import Variable
from aerbench.suites.archaeology.mutations.rules import other_value

_REWIRING_CHANCE = 0.3
_ONCE_CHANCE = 0.2
_MOST_FOR_A_SIGNAL = 3
"""More would hide the last behind too many others."""


def mutated_script(base: Script, stream: Stream) -> Script:
    counters = tuple(_counter(each, stream) for each in base.counters)
    script = replace(base, counters=counters, sequels=tuple(stream.shuffled(base.sequels)))
    signals = dict(zip(KEYBOARD.words, stream.shuffled(KEYBOARD.words), strict=True))
    events = [replace(_event(each, script, stream), signal=signals[each.signal]) for each in base.events]
    # An event moves only to a signal that has one with no condition, so that its priority always matters.
    for place in stream.sample(range(len(events)), round(_REWIRING_CHANCE * len(events))):
        moved = replace(events[place], signal=stream.choice(KEYBOARD.words))
        rivals = [each for each in events if each.signal == moved.signal]
        if moved.needs and len(rivals) < _MOST_FOR_A_SIGNAL and not all(each.needs for each in rivals):
            events[place] = moved
    # An event that asks less goes later, or it would always fire in the other's place.
    ranked = sorted(stream.shuffled(events), key=lambda event: not event.needs)
    return replace(
        script, events=tuple(ranked), sequels=tuple(_event(each, script, stream) for each in script.sequels)
    )


def _counter(counter: Variable, stream: Stream) -> Variable:
    start, top = counter.field.start, counter.values[-1]
    field = replace(counter.field, start=other_value(stream, start, 0.7 * start, 1.2 * start))
    return replace(counter, field=field, values=range(other_value(stream, top, 0.85 * top, 1.07 * top) + 1))


def _event(event: Event, script: Script, stream: Stream) -> Event:
    needs = [_need(need, script, stream) for need in event.needs]
    others = [sequel.name for sequel in script.sequels if sequel.name != event.name]
    is_rewired = event.then and stream.chance(_REWIRING_CHANCE)
    may_be_once = script.sequels and event.needs
    return replace(
        event,
        needs=tuple({subject_of(need): need for need in needs}.values()),
        adds={name: _amount(amount, stream) for name, amount in event.adds.items()},
        once=event.once != bool(may_be_once and stream.chance(_ONCE_CHANCE)),
        then=stream.choice(others) if is_rewired else event.then,
    )


def _amount(amount: int, stream: Stream) -> int:
    size = other_value(stream, abs(amount), max(2, abs(amount) / 2), 1.4 * abs(amount) + 2)
    return size if amount > 0 else -size


def _need(need: str, script: Script, stream: Stream) -> str:
    match need.split():
        case [name, comparison, edge]:
            if stream.chance(_REWIRING_CHANCE):
                name = stream.choice(script.counters).field.name
            return f"{name} {comparison} {other_value(stream, int(edge), 0.7 * int(edge), 1.15 * int(edge))}"
    if len(script.flags) > 1 and stream.chance(_REWIRING_CHANCE):
        return stream.choice(["", "not "]) + stream.choice(script.flags).field.name
    return need
