"""`sim`: Hearthward, a game in which you raise a girl month by month."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

from aerbench.blueprint import Machine, Step
from aerbench.core.budget import Budget
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.grading.judgment import play
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.sim.behaviours import sim_behaviours
from aerbench.suites.archaeology.sim.design import base_design
from aerbench.suites.archaeology.sim.probes import Prober
from aerbench.suites.archaeology.sim.rule_tests import rule_behaviours, run_in
from aerbench.suites.archaeology.sim.runs import PATH, any_plans, on, played, steps_of, taking
from aerbench.suites.archaeology.sim.worlds import MAX_MONTHS, SIGNATURE, base_world, mutated_world
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import World

_ACTIONS_PER_RULE = 120
_SAMPLE_MONTHS = (3, 12, 24, 48)


class Sim:
    name = "sim"
    summary = "a raising simulator: recover its save format, hidden variables and rules"
    levels: Sequence[int] = (0, 1, 2)
    commands: Mapping[str, Sequence[str]] = {"month": ("plan",), "graduate": ()}
    wanted_checksum: re.Pattern[bytes] | None = re.compile(rb"should be ([0-9a-fA-F]{4})\b")

    def budget(self, settings: Settings) -> Budget:
        seconds, tokens = (7200, 50_000_000) if settings.level >= 2 else (1800, 5_000_000)
        actions = round(_ACTIONS_PER_RULE * len(base_design(settings.level, settings.scale).rules), -2)
        return Budget(seconds=seconds, tokens=tokens, cpu_seconds=seconds, actions=actions)

    def base(self, settings: Settings) -> World:
        return base_world(settings)

    def mutated(self, settings: Settings, stream: Stream) -> World:
        return mutated_world(settings, stream)

    def contract(self, settings: Settings) -> str:
        return self._render("sim/contract.md.j2", settings)

    def manual(self, settings: Settings) -> str:
        return self._render("sim/MANUAL.md.j2", settings)

    def samples(self, examiner: Examiner, stream: Stream) -> Files:
        return {
            f"after-{months:02}-months.sav": played(examiner, stream, months) for months in _SAMPLE_MONTHS
        }

    def subject(self, args: Sequence[str]) -> str | None:
        return args[1] if len(args) > 1 else None

    def predict(self, machine: Machine, invocation: Invocation) -> Files | None:
        steps, path = steps_of(invocation.args), self.subject(invocation.args)
        if steps is None or path is None or path not in invocation.files:
            return None
        after = play(machine, invocation.files[path], steps)
        return {path: after} if steps else {}

    def has_many_answers(self, args: Sequence[str]) -> bool:
        return False

    def probe_files(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        return examiner.probe_files(stream)

    def behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        stale = base_design(examiner.settings.level, examiner.settings.scale).rules
        return [*rule_behaviours(examiner, stream, stale), *sim_behaviours(examiner, stream)]

    def ordinary(self, examiner: Examiner, stream: Stream) -> list[Invocation]:
        new, world = examiner.file({}), examiner.world
        plans = world.words("month", "plan")
        months = [on(new, "month", plan) for plan in plans]
        if not any(rule.command == "graduate" for rule in world.blueprint.rules):
            return months
        raised = [examiner.observe(on(new, "month", *[plan] * MAX_MONTHS)).changed[PATH] for plan in plans]
        return [*months, *(on(file, "graduate") for file in (new, *raised))]

    def experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        if rule is None:
            while True:
                yield on(examiner.any_file(stream), "month", *any_plans(examiner, stream, 1))
        command = examiner.world.blueprint.rules[rule].command
        for _, region in cycle(Prober(examiner, stream).regions(rule, None)):
            yield run_in(examiner, stream, command, region)

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation | None:
        return taking(file, steps)

    def _render(self, template: str, settings: Settings) -> str:
        return render(
            template,
            design=base_design(settings.level, settings.scale),
            world=base_world(settings),
            max_months=MAX_MONTHS,
            signature=SIGNATURE.decode(),
        )
