"""A whole family, given its variables and rules."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from aerbench.blueprint import Blueprint, Field, Step
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.circuit.drawing import draw_circuitry, example_circuitry
from aerbench.suites.archaeology.circuit.model import Circuitry, Play, Site
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.host import Host
from aerbench.suites.archaeology.keyed.behaviours import save_behaviours
from aerbench.suites.archaeology.keyed.keyboard import MAX_WORDS, PATH, Keyboard
from aerbench.suites.archaeology.keyed.part import Part, Variable, joined
from aerbench.suites.archaeology.keyed.rule_tests import Sampler
from aerbench.suites.archaeology.mutations.decoys import draw_decoys
from aerbench.suites.archaeology.mutations.saves import HEADER, Save, base_save, mutated_save
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import FULL_LEVEL, Mutation, World, ends_of, with_circuitry

_ACTIONS_FOR_THE_FILE = 600
_ACTIONS_PER_RULE = 80
_SAMPLE_STEPS = (3, 12, 24, 48)


class KeyedHost(Host):
    """What it shares with a family that has commands and probes of its own."""

    keyboard: Keyboard
    path = PATH
    wanted_checksum: re.Pattern[bytes] | None = re.compile(rb"should be ([0-9a-fA-F]{4})\b")

    def subject(self, args: Sequence[str]) -> str | None:
        return args[1] if len(args) > 1 else None

    def steps(self, invocation: Invocation) -> Sequence[Step] | None:
        return self.keyboard.steps(invocation.args)

    def played(self, examiner: Examiner, play: Play) -> Invocation:
        return self.keyboard.run(examiner.file(play.values), play.cues)

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation | None:
        return self.keyboard.taking(file, steps)


class KeyedFamily(KeyedHost):
    title: str
    signature: bytes
    gauges: tuple[str, ...]

    @abstractmethod
    def base_part(self, level: int) -> Part:
        """`level` is at most the full one."""

    @abstractmethod
    def drawn_part(self, level: int, stream: Stream) -> Part: ...

    @abstractmethod
    def situations(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        """Saves that ordinary play reaches. Each word is tried on each."""

    @property
    def commands(self) -> Mapping[str, Sequence[str]]:
        return {self.keyboard.command: (self.keyboard.variable,)}

    def base(self, settings: Settings) -> World:
        part, circuitry = self._base_part(settings), example_circuitry(self._site, settings)
        fields = [*(each.field for each in part.variables), *circuitry.stored]
        return self._world(
            part, circuitry, base_save(self.signature, fields, full=settings.level >= FULL_LEVEL)
        )

    def mutated(self, settings: Settings, stream: Stream) -> World:
        level, full = min(settings.level, FULL_LEVEL), settings.level >= FULL_LEVEL
        part = joined([self.drawn_part(level, stream) for _ in range(settings.scale)])
        part = self._with_decoys(part, stream) if full else part
        circuitry = draw_circuitry(self._site, settings, stream)
        fields = [*(each.field for each in part.variables), *circuitry.stored]
        save, changes = mutated_save(
            self.signature, fields, {**part.ranges, **circuitry.ranges}, stream, full=full
        )
        return self._world(replace(part, mutations=(*part.mutations, *changes)), circuitry, save)

    def samples(self, examiner: Examiner, stream: Stream) -> Files:
        return {f"after-{n:02}-steps.sav": self.keyboard.played(examiner, stream, n) for n in _SAMPLE_STEPS}

    def own_actions(self, settings: Settings) -> int:
        return round(_ACTIONS_FOR_THE_FILE + _ACTIONS_PER_RULE * len(self._base_part(settings).rules), -2)

    def own_text(self, template: str, settings: Settings, **values: object) -> str:
        return render(
            template,
            title=self.title,
            keyboard=self.keyboard,
            part=self._base_part(settings),
            world=self.base(settings),
            level=settings.level,
            copies=settings.scale,
            max_words=MAX_WORDS,
            signature=self.signature.decode(),
            **values,
        )

    def own_behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        rules = Sampler(examiner, self.keyboard, stream).behaviours()
        return [*rules, *save_behaviours(examiner, self.keyboard, stream)]

    def own_ordinary(self, examiner: Examiner, stream: Stream) -> list[Invocation]:
        keyboard, files = self.keyboard, self.situations(examiner, stream)
        singles = [keyboard.run(file, [word]) for file in files for word in keyboard.words]
        return [*singles, *(keyboard.run(examiner.file({}), [word] * MAX_WORDS) for word in keyboard.words)]

    def own_experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        return Sampler(examiner, self.keyboard, stream).experiments(rule)

    @property
    def _site(self) -> Site:
        return Site(self.keyboard.command, self.keyboard.variable, self.keyboard.words, self.gauges)

    def _base_part(self, settings: Settings) -> Part:
        return joined([self.base_part(min(settings.level, FULL_LEVEL))] * settings.scale)

    def _with_decoys(self, part: Part, stream: Stream) -> Part:
        sources = [each.field for each in part.variables if each.field.shown_as and len(each.values) > 2]
        decoys = draw_decoys(sources, part.ranges, self.keyboard.command, stream)
        return replace(
            part,
            variables=(*part.variables, *(Variable(each.field, each.values, "a decoy") for each in decoys)),
            rules=(*part.rules, *(each.rule for each in decoys)),
            mutations=(
                *part.mutations,
                *(Mutation("decoy", each.field.name, each.rule.do) for each in decoys),
            ),
        )

    def _world(self, part: Part, circuitry: Circuitry, save: Save) -> World:
        keyboard = self.keyboard
        functions = render(
            "keyed/program.j2",
            title=self.title,
            keyboard=keyboard,
            save=save,
            display=part.display,
            max_words=MAX_WORDS,
        )
        fields = (*save.fields, *map(Field, part.scratch))
        world = World(
            blueprint=Blueprint(fields, part.rules, functions, inputs=(keyboard.variable,)),
            blank=save.blank,
            header=HEADER,
            ends=ends_of(part.ranges),
            inputs={keyboard.command: {keyboard.variable: keyboard.words}},
            max_steps=MAX_WORDS,
            mutations=part.mutations,
        )
        return with_circuitry(world, circuitry)
