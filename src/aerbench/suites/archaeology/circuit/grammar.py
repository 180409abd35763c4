"""The shapes of a circuit's rules."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle

from aerbench.blueprint import Field, Rule
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.circuit.model import Cue, Site
from aerbench.suites.archaeology.circuit.sizes import Size

GAUGE_TOP = 999
DICE_FACES = 251
EDITIONS = 3
CEILINGS = (4, 6)
"""The least and the greatest that a counter has."""
LEAST_THRESHOLD = 2

Text = tuple[str, str]
"""A rule's `when` and its `do`."""


@dataclass(frozen=True, eq=False)
class Slot:
    """A place in the order of rules, which can be filled again."""

    name: str
    draw: Callable[[], Text]
    serves: tuple[str, ...] = ()
    """For a rule with nothing to draw, the variables whose other rules must answer for its faults."""


class Grammar:
    """Rules add to a counter's `shift`, and all counters move at once.

    Were they moved in turn, the order of two rules that seldom fire together would be scored and hardly ever seen.
    """

    def __init__(self, site: Site, size: Size, suffix: str, stream: Stream) -> None:
        self._site, self._size, self._suffix, self._stream = site, size, suffix, stream
        counters = [f"counter_{n}{suffix}" for n in range(1, size.stored + size.plain + size.tangled + 1)]
        self._stored, self._sealed = counters[: size.stored], counters[size.stored :]
        self._simple, self._tangled = counters[: size.stored + size.plain], self._sealed[size.plain :]
        self._buried = self._tangled[size.tangled - size.buried :]
        self._ceilings = {name: stream.between(*CEILINGS) for name in counters}
        self._labels = {label.lower() + suffix: label for label in site.labels[: size.gauges]}
        self._dice, self._timer, self._edition = (name + suffix for name in ("dice", "timer", "edition"))
        self._delay = stream.between(3, 5)

    def variables(self) -> tuple[tuple[Field, ...], dict[str, tuple[int, int]]]:
        """With the ends of those that are stored."""
        stream, shown = self._stream, self._suffix.replace("_", " ")
        starts = {name: stream.between(1, ceiling - 1) for name, ceiling in self._ceilings.items()}
        stored = [
            (Field(name, size=2, shown_as=label + shown, start=stream.between(300, 700)), GAUGE_TOP)
            for name, label in self._labels.items()
        ]
        stored += [(Field(name, start=starts[name]), self._ceilings[name]) for name in self._stored]
        sealed = [Field(name, start=starts[name]) for name in self._sealed]
        if self._size.editions:
            stored.append((Field(self._edition, shown_as=f"Edition{shown}"), EDITIONS - 1))
        if self._size.tangled:
            start = stream.between(1, DICE_FACES - 1)
            stored.append((Field(self._dice, role="random", start=start), DICE_FACES - 1))
            sealed.append(Field(self._timer))
        fields = (*(field for field, _ in stored), *sealed, *(Field(_shift(name)) for name in starts))
        return fields, {field.name: (0, top) for field, top in stored}

    def slots(self) -> list[Slot]:
        opening = [Slot(f"roll{self._suffix}", self._roll), *self._stages()] if self._size.tangled else []
        return [*opening, *self._drives(), *self._couplings(), *self._moves(), *self._readouts()]

    def rule(self, slot: Slot) -> Rule:
        return Rule(slot.name, self._site.command, *slot.draw())

    def _drives(self) -> Iterator[Slot]:
        for name in self._ceilings:
            cues = self._stream.shuffled(self._site.cues)
            up, down = cues[::2], cues[1::2]
            yield Slot(f"raise_{name}", partial(self._drive, name, "+", up))
            yield Slot(f"lower_{name}", partial(self._drive, name, "-", down))

    def _drive(self, counter: str, sign: str, cues: Sequence[Cue]) -> Text:
        stream, atoms = self._stream, [self._cue(cues)]
        if counter in self._tangled and stream.chance(0.6):
            atoms.append(self._threshold(stream.choice([name for name in self._tangled if name != counter])))
        else:
            atoms += self._circumstance(0.15)
        return " and ".join(atoms), f"{_shift(counter)} {sign}= {stream.choice([1, 1, 2, 2, 3])}"

    def _couplings(self) -> Iterator[Slot]:
        """A counter is pushed both ways, lest it stay at an end. Buried ones push most, as nothing else shows them."""
        size, stream = self._size, self._stream
        targets, drivers = self._tangled or self._sealed or self._stored, self._tangled or self._stored
        signs = {target: stream.shuffled("+-") for target in targets}
        turns = [(target, signs[target][turn]) for turn in (0, 1) for target in targets]
        first = cycle(stream.shuffled(self._buried))
        for number, (target, sign) in enumerate(turns[: size.couplings], 1):
            others = [name for name in drivers if name != target]
            leads = [next(first)] if self._buried and target not in self._buried else others
            yield Slot(f"couple_{number}{self._suffix}", partial(self._coupling, target, sign, leads, others))

    def _coupling(self, counter: str, sign: str, leads: Sequence[str], others: Sequence[str]) -> Text:
        when = self._condition(self._stream.choice(leads), others)
        is_strong = self._site.variable in when.split() or self._is_wheel(counter)
        return when, f"{_shift(counter)} {sign}= {self._stream.between(1, 1 + is_strong)}"

    def _is_wheel(self, counter: str) -> bool:
        """A wheel goes round where another counter stops. It never forgets a push, so it shows even when buried."""
        return counter in self._buried or counter in self._tangled[::2]

    def _moves(self) -> Iterator[Slot]:
        for name, ceiling in self._ceilings.items():
            moved = f"{name} + {_shift(name)}"
            kept = f"({moved}) % {ceiling + 1}" if self._is_wheel(name) else f"clamp({moved}, 0, {ceiling})"
            do = f"{name} = {kept}; {_shift(name)} = 0"
            yield Slot(f"move_{name}", partial(_fixed, "True", do), (name, _shift(name)))

    def _readouts(self) -> Iterator[Slot]:
        """A gauge has two or three, and shows only their sum. Beside a tangle the first gauge is kept out of it."""
        gauges, count = list(self._labels), self._size.readouts
        shown = [name for name in self._tangled if name not in self._buried]
        groups = [(gauges, self._simple, count)]
        if shown:
            apart = len(self._simple) + 1
            groups = [(gauges[:1], self._simple, apart), (gauges[1:], shown, count - apart)]
        draws = [
            partial(self._plain_readout if place < len(counters) else self._readout, gauge, counter, counters)
            for some, counters, most in groups
            for place, gauge, counter in zip(range(most), cycle(some), cycle(reversed(counters)))
        ]
        return (Slot(f"read_{number}{self._suffix}", draw) for number, draw in enumerate(draws, 1))

    def _plain_readout(self, gauge: str, counter: str, group: Sequence[str]) -> Text:
        """Each counter that is read has one that needs no cue, or little of what it does could be seen."""
        others = [name for name in group if name != counter]
        counters = [counter, *self._stream.sample(others, self._stream.between(0, 1))]
        return " and ".join(map(self._threshold, counters)), self._nudge(gauge)

    def _readout(self, gauge: str, counter: str, group: Sequence[str]) -> Text:
        stream = self._stream
        if stream.chance(0.25):
            return self._cue(), f"{gauge} {stream.choice('+-')}= {counter}"
        return self._condition(counter, group), self._nudge(gauge)

    def _nudge(self, gauge: str) -> str:
        return f"{gauge} {self._stream.choice('++-')}= {self._stream.between(2, 9)}"

    def _roll(self) -> Text:
        factor, step = (self._stream.between(2, 100) for _ in range(2))
        return "True", f"{self._dice} = ({self._dice} * {factor} + {step}) % {DICE_FACES}"

    def _stages(self) -> list[Slot]:
        """Something starts a timer, which acts on a counter as it runs down and on a gauge as it ends."""
        stream, timer, suffix = self._stream, self._timer, self._suffix

        def start() -> Text:
            when = self._threshold(stream.choice(self._tangled))
            return f"{when} and not {timer}", f"{timer} = {self._delay}"

        def midway() -> Text:
            push = f"{_shift(stream.choice(self._tangled))} {stream.choice('+-')}= {stream.between(1, 2)}"
            return f"{timer} == {stream.between(2, self._delay - 1)}", push

        def last() -> Text:
            return f"{timer} == 1", self._nudge(stream.choice(list(self._labels)[1:]))

        return [
            Slot(f"first_stage{suffix}", midway),
            Slot(f"last_stage{suffix}", last),
            Slot(f"tick{suffix}", partial(_fixed, timer, f"{timer} -= 1"), (timer,)),
            Slot(f"wind{suffix}", start),
        ]

    def _condition(self, counter: str, others: Iterable[str]) -> str:
        """A threshold on the counter, and one thing more."""
        stream, rest = self._stream, [name for name in others if name != counter]
        if more := self._circumstance(0.2):
            return f"{self._threshold(counter)} and {more[0]}"
        if rest and stream.chance(0.5):
            return f"{self._threshold(counter)} and {self._threshold(stream.choice(rest))}"
        return f"{self._cue()} and {self._threshold(counter)}"

    def _threshold(self, counter: str) -> str:
        """Mostly one that the counter must be moved to meet."""
        edge = self._stream.between(LEAST_THRESHOLD, self._ceilings[counter] - 1)
        is_high = 2 * edge > self._ceilings[counter]
        return f"{counter} >= {edge}" if is_high == self._stream.chance(0.8) else f"{counter} < {edge}"

    def _cue(self, cues: Sequence[Cue] = ()) -> str:
        return f"{self._site.variable} == {self._stream.choice(cues or self._site.cues)!r}"

    def _circumstance(self, chance: float) -> list[str]:
        """Now and then, the file's edition or the fall of the dice."""
        stream = self._stream
        if not (self._size.editions and stream.chance(chance)):
            return []
        if self._size.tangled and stream.chance(0.5):
            return [f"{self._dice} % {stream.between(2, 3)} == {stream.between(0, 1)}"]
        return [f"{self._edition} {stream.choice(['==', '!='])} {stream.between(0, EDITIONS - 1)}"]


def _shift(counter: str) -> str:
    return counter.replace("counter", "shift")


def _fixed(when: str, do: str) -> Text:
    return when, do
