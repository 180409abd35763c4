"""`sim`: Hearthward, a game in which you raise a girl month by month."""

import re
from collections.abc import Mapping, Sequence

from aerbench.core.budget import Budget
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import PATH, Examiner
from aerbench.suites.archaeology.hidden import Behaviour, Step
from aerbench.suites.archaeology.sim.behaviours import played, sim_behaviours
from aerbench.suites.archaeology.sim.design import base_design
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
    wanted_checksum = re.compile(rb"should be ([0-9a-fA-F]{4})\b")

    def budget(self, level: int) -> Budget:
        seconds, tokens = (7200, 50_000_000) if level >= 2 else (1800, 5_000_000)
        actions = round(_ACTIONS_PER_RULE * len(base_design(level).rules), -2)
        return Budget(seconds=seconds, tokens=tokens, cpu_seconds=seconds, actions=actions)

    def base(self, level: int) -> World:
        return base_world(level)

    def mutated(self, level: int, stream: Stream) -> World:
        return mutated_world(level, stream)

    def contract(self, level: int) -> str:
        return self._render("sim/contract.md.j2", level)

    def manual(self, level: int) -> str:
        return self._render("sim/MANUAL.md.j2", level)

    def samples(self, examiner: Examiner, stream: Stream) -> Files:
        return {
            f"after-{months:02}-months.sav": played(examiner, stream, months) for months in _SAMPLE_MONTHS
        }

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation:
        plans = (step.inputs["plan"] for step in steps if step.inputs)
        return Invocation((steps[0].command, PATH, *plans), {PATH: file})

    def steps(self, args: Sequence[str]) -> tuple[str, tuple[Step, ...]] | None:
        match args:
            case ["show", path]:
                return path, ()
            case ["graduate", path]:
                return path, (Step("graduate", {}),)
            case ["month", path, *plans]:
                return path, tuple(Step("month", {"plan": plan}) for plan in plans)
        return None

    def behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        return sim_behaviours(examiner, stream)

    def _render(self, template: str, level: int) -> str:
        world = base_world(level)
        return render(
            template,
            design=base_design(level),
            world=world,
            max_months=MAX_MONTHS,
            signature=SIGNATURE.decode(),
        )
