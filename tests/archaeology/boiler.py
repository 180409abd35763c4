"""A small family with sealed state: a boiler whose strain no file or screen shows."""

from dataclasses import dataclass
from itertools import islice

from aerbench.blueprint import Blueprint, Field, Rule, Step
from aerbench.core.budget import Budget
from aerbench.core.invocation import Invocation
from aerbench.suites.archaeology.grading.judgment import play
from aerbench.suites.archaeology.hidden import ALL_BITS, KINDS, Behaviour, Check, rule_behaviour
from aerbench.suites.archaeology.world import World

ACTS = ("fire", "wait", "vent")
MAX_ACTS = 6
MAIN = """
def main():
    if not 2 <= argc() <= 7:
        fail(2, "usage: target FILE ACT...")
    data = read(arg(0))
    load(data)
    for i in range(1, argc()):
        act = arg(i)
        apply("use")
    write(arg(0), store(data))
"""


def run(file, acts):
    return Invocation(("b", *acts), {"b": file})


@dataclass(frozen=True)
class Boiler:
    extra: tuple[Rule, ...] = ()
    name = "boiler"
    summary = "a boiler"
    levels = (0,)
    commands = {"use": ("act",)}  # noqa: RUF012
    keeps_state = True
    wanted_checksum = None

    def _world(self, places, gain, strain, limit, drop):
        fields = (
            Field("heat", places[0], shown_as="Heat"),
            Field("cracks", places[1]),
            Field("rust", places[2]),
            Field("strain"),
        )
        rules = (
            Rule("fires", "use", "act == 'fire'", f"heat = min(heat + {gain}, 200); strain += {strain}"),
            Rule(
                "vents", "use", "act == 'vent'", f"heat = max(heat - {drop}, 0); strain = max(strain - 1, 0)"
            ),
            Rule("bursts", "use", f"strain > {limit}", "cracks = min(cracks + 1, 9); rust //= 2; strain = 0"),
            *self.extra,
        )
        ends = {"heat": (0, 200), "cracks": (0, 9), "rust": (0, 99)}
        return World(
            Blueprint(fields, rules, MAIN, ("act",)), bytes(24), 0, ends, {"use": {"act": ACTS}}, MAX_ACTS
        )

    def base(self, settings):
        return self._world((0, 1, 2), 5, 2, 3, 4)

    def mutated(self, settings, stream):
        places = stream.sample(range(3, 24), 3)
        return self._world(places, stream.between(6, 30), 3, stream.between(5, 7), stream.between(5, 30))

    def budget(self, settings):
        return Budget(60, 1000, 60, actions=500)

    def contract(self, settings):
        return "`./target FILE ACT...`\n"

    def manual(self, settings):
        return "A boiler.\n"

    def samples(self, examiner, stream):
        return {"cold": examiner.file({})}

    def subject(self, args):
        return args[0]

    def predict(self, machine, invocation):
        path, *acts = invocation.args
        return {path: play(machine, invocation.files[path], [Step("use", {"act": act}) for act in acts])}

    def has_many_answers(self, args):
        return False

    def probe_files(self, examiner, stream):
        return examiner.probe_files(stream)

    def behaviours(self, examiner, stream):
        found = []
        for index, rule in enumerate(examiner.world.blueprint.rules):
            mask = sum(examiner.masks[name] for name in examiner.program.writes(index))
            runs = islice(self.experiments(examiner, stream, index), 3)
            found.append(
                rule_behaviour(
                    rule, 1, tuple(Check(examiner.record(r), "boundary", {"b": mask}) for r in runs)
                )
            )
        runs = zip(self.experiments(examiner, stream, None), KINDS, strict=False)
        return [
            *found,
            Behaviour(
                "whole", 1, tuple(Check(examiner.record(r), kind, {"b": ALL_BITS}) for r, kind in runs)
            ),
        ]

    def ordinary(self, examiner, stream):
        runs = [run(examiner.file({"heat": 10}), [act] * MAX_ACTS) for act in ACTS]
        return [(range(len(examiner.world.blueprint.rules)), runs)]

    def experiments(self, examiner, stream, rule):
        while True:
            yield run(
                examiner.any_file(stream), [stream.choice(ACTS) for _ in range(stream.between(1, MAX_ACTS))]
            )

    def invocation(self, file, steps):
        return run(file, [step.inputs["act"] for step in steps])
