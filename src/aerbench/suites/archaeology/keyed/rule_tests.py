"""Single steps on which a rule fires, or nearly does, found by drawing values from around its own constants."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import ALL_LINES, Behaviour, Check, Kind, rule_behaviour
from aerbench.suites.archaeology.keyed.keyboard import MAX_WORDS, PATH, Keyboard
from aerbench.suites.archaeology.world import MOST_CODES, interior

_TRIES = 400
_IDLE_STEPS = 12
_MAX_WEIGHT = 3
_FIRING: tuple[Kind, ...] = ("mutation", "combination")
_RESHUFFLES = 4


@dataclass(frozen=True)
class _Probe:
    values: Mapping[str, int]
    word: str


class Sampler:
    """These few tests of each rule are a start. The certificate adds one for each near miss that they pass."""

    def __init__(self, examiner: Examiner, keyboard: Keyboard, stream: Stream) -> None:
        self._examiner = examiner
        self._keyboard = keyboard
        self._stream = stream
        self._program, self._world = examiner.program, examiner.world
        self._names = [name for name in self._world.ends if name not in self._world.circuitry.ends]
        self._start = examiner.rig.loaded(examiner.file({}))

    def behaviours(self) -> Iterator[Behaviour]:
        masks = self._examiner.masks
        for index, rule in enumerate(self._world.own_rules):
            if written := self._program.writes(index) & self._world.ends.keys():
                topics = tuple(self._messages(index))
                probes: list[tuple[Kind, _Probe]] = [(kind, self._showing(index)) for kind in _FIRING]
                probes.append(("boundary", next(self._neighbours(index, probes[0][1]))))
                bits = {PATH: sum(masks[name] for name in written)}
                checks = tuple(Check(self._case(probe), kind, bits, topics) for kind, probe in probes)
                yield rule_behaviour(rule, min(len(written), _MAX_WEIGHT), checks)
        if idle := list(islice(filter(self._is_idle, (self._any() for _ in range(_TRIES))), _IDLE_STEPS)):
            bits = {PATH: sum(masks[field.name] for field in self._world.variables if field.role == "state")}
            checks = tuple(Check(self._case(probe), "negative_control", bits, ALL_LINES) for probe in idle)
            yield Behaviour("steps that do nothing", 2, checks, judged=True)

    def experiments(self, index: int | None) -> Iterator[Invocation]:
        while True:
            if index is not None:
                yield from map(self._run, self._around(index))
            if index is None or self._world.own_rules[index].when == "True":
                yield self._run(self._any())
                words = self._keyboard.any_words(self._stream, MAX_WORDS)
                yield self._keyboard.run(self._examiner.file(self._any().values), words)

    def _around(self, index: int) -> Iterator[_Probe]:
        yield (probe := self._showing(index))
        written = self._program.writes(index)
        amounts = [
            name for name in self._names if name in written and len(self._world.values(name)) > MOST_CODES
        ]
        for end in (0, 1) if amounts else ():
            yield _Probe(
                {**probe.values, **{name: self._world.ends[name][end] for name in amounts}}, probe.word
            )
        yield from self._neighbours(index, probe)
        # Where all else is drawn again, rules that compete with it come into play.
        kept = {name: probe.values[name] for name in self._tested(index) if self._near(index, name)}
        yield from (_Probe({**self._any().values, **kept}, probe.word) for _ in range(_RESHUFFLES))

    def _messages(self, index: int) -> Iterator[str]:
        constants = _constants(self._world.own_rules[index].do)
        return (each for each in constants if isinstance(each, str))

    def _case(self, probe: _Probe) -> int:
        return self._examiner.record(self._run(probe))

    def _run(self, probe: _Probe) -> Invocation:
        return self._keyboard.run(self._examiner.file(probe.values), [probe.word])

    def _any(self) -> _Probe:
        """Away from the ends, where limits would come into it."""
        values = {name: self._stream.choice(interior(self._world.values(name))) for name in self._names}
        return _Probe(values, self._stream.choice(self._keyboard.words))

    def _after(self, probe: _Probe, rules: Sequence[int], names: Sequence[str]) -> Mapping[str, int]:
        state = {**self._start, **probe.values, self._keyboard.variable: probe.word}
        return self._examiner.rig.run(state, rules, names).state

    def _is_idle(self, probe: _Probe) -> bool:
        names = [name for name in self._names if self._program.fields[name].role == "state"]
        after = self._after(probe, range(len(self._world.own_rules)), names)
        return all(after[name] == probe.values[name] for name in names)

    def _showing(self, index: int) -> _Probe:
        """A step that ends otherwise without the rule; if none is found, the last that was tried."""
        stream, rule = self._stream, self._world.own_rules[index]
        rules, written = self._program.upstream(index), sorted(self._program.writes(index))
        others = [each for each in rules if each != index]
        words = [each for each in _constants(rule.when) if isinstance(each, str)] or self._keyboard.words
        near = {name: self._near(index, name) for name in self._tested(index)}
        probe = first = self._any()
        for attempt in range(_TRIES):
            first = first if attempt % 8 else self._any()
            drawn = {name: stream.choice(some) for name, some in near.items() if some and stream.chance(0.7)}
            probe = _Probe({**first.values, **drawn}, stream.choice(words))
            if self._after(probe, rules, written) != self._after(probe, others, written):
                break
        return probe

    def _neighbours(self, index: int, probe: _Probe) -> Iterator[_Probe]:
        """With one thing changed that the rule may turn on."""
        for name in self._tested(index):
            for value in self._near(index, name):
                if value != probe.values[name]:
                    yield _Probe({**probe.values, name: value}, probe.word)
        others = [word for word in self._keyboard.words if word != probe.word]
        yield from (_Probe(probe.values, word) for word in self._stream.sample(others, 3))

    def _tested(self, index: int) -> list[str]:
        """The stored variables that it reads, itself or through one that each step sets first."""
        program = self._program
        scratch = program.reads(index).difference(self._names)
        setters = [
            i for i in range(index) if program.writes(i) & scratch and self._world.own_rules[i].when == "True"
        ]
        read = program.reads(index).union(*map(program.reads, setters))
        return [name for name in self._names if name in read]

    def _near(self, index: int, name: str) -> list[int]:
        """Its values at and beside the constants that the rule compares it with."""
        rule, values = self._world.own_rules[index], self._world.values(name)
        if len(values) == 2:
            return list(values)
        nodes, found = ast.walk(ast.parse(f"{rule.when}\n{rule.do}")), []
        for test in (node for node in nodes if isinstance(node, ast.Compare | ast.Call)):
            named = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
            through_scratch = isinstance(test, ast.Compare) and name not in self._program.reads(index)
            if name in named or (through_scratch and named.isdisjoint(self._names)):
                numbers = (each for each in _constants(ast.unparse(test)) if isinstance(each, int))
                found += [number + step for number in numbers for step in (0, -1, 1)]
        # One past the top always shows a limit, and would crowd out the steps that push against its floor.
        limits = range(values.start, values.stop + ("clamp" in rule.do and self._stream.chance(0.3)))
        return [value for value in dict.fromkeys(found) if value in limits]


def _constants(code: str) -> list[object]:
    return [node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)]
