"""`sim`: Hearthward, a game in which you raise a girl month by month."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

from aerbench.blueprint import Step
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.keyed.behaviours import save_behaviours
from aerbench.suites.archaeology.keyed.family import KeyedHost
from aerbench.suites.archaeology.keyed.keyboard import MAX_WORDS, PATH, on
from aerbench.suites.archaeology.sim.design import Design, base_design
from aerbench.suites.archaeology.sim.probes import Prober
from aerbench.suites.archaeology.sim.rule_tests import rule_behaviours, run_in
from aerbench.suites.archaeology.sim.worlds import KEYBOARD, SIGNATURE, base_world, mutated_world
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import World

_ACTIONS_PER_RULE = 120
_SAMPLE_MONTHS = (3, 12, 24, 48)


class Sim(KeyedHost):
    name = "sim"
    summary = "a raising simulator: recover its save format, hidden variables and rules"
    keyboard = KEYBOARD
    cue = "Its *cue* is the month's `plan`."
    commands: Mapping[str, Sequence[str]] = {"month": ("plan",), "graduate": ()}

    def design(self, settings: Settings) -> Design:
        return base_design(settings.level, settings.scale)

    def own_actions(self, settings: Settings) -> int:
        return round(_ACTIONS_PER_RULE * len(self.design(settings).rules), -2)

    def base(self, settings: Settings) -> World:
        return base_world(settings)

    def mutated(self, settings: Settings, stream: Stream) -> World:
        return mutated_world(settings, stream)

    def samples(self, examiner: Examiner, stream: Stream) -> Files:
        return {
            f"after-{months:02}-months.sav": KEYBOARD.played(examiner, stream, months)
            for months in _SAMPLE_MONTHS
        }

    def steps(self, invocation: Invocation) -> Sequence[Step] | None:
        match invocation.args:
            case ["graduate", _]:
                return [Step("graduate", {})]
        return super().steps(invocation)

    def own_behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        stale = self.design(examiner.settings).rules
        return [*rule_behaviours(examiner, stream, stale), *save_behaviours(examiner, KEYBOARD, stream)]

    def own_ordinary(self, examiner: Examiner, stream: Stream) -> list[Invocation]:
        new, world = examiner.file({}), examiner.world
        plans = world.words("month", "plan")
        months = [on(new, "month", plan) for plan in plans]
        if not any(rule.command == "graduate" for rule in world.blueprint.rules):
            return months
        raised = [examiner.observe(on(new, "month", *[plan] * MAX_WORDS)).changed[PATH] for plan in plans]
        return [*months, *(on(file, "graduate") for file in (new, *raised))]

    def own_experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        if rule is None:
            while True:
                yield on(examiner.any_file(stream), "month", *KEYBOARD.any_words(stream, 1))
        command = examiner.world.blueprint.rules[rule].command
        for _, region in cycle(Prober(examiner, stream).regions(rule, None)):
            yield run_in(examiner, stream, command, region)

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation | None:
        if steps[0].command == "graduate":
            return on(file, "graduate") if len(steps) == 1 else None
        return super().invocation(file, steps)

    def own_text(self, template: str, settings: Settings) -> str:
        return render(
            template,
            design=self.design(settings),
            plans=KEYBOARD.words,
            world=self.base(settings),
            max_months=MAX_WORDS,
            signature=SIGNATURE.decode(),
        )
