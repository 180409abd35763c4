"""Stateful worlds as a suite."""

from dataclasses import replace
from pathlib import Path

from aerbench.core import stored
from aerbench.core.audit import Baseline, Probes
from aerbench.core.budget import Budget
from aerbench.core.certificate import Certificate
from aerbench.core.errors import AerError
from aerbench.core.explanation import Claim, Explanation, Failure
from aerbench.core.keys import Key, Stream
from aerbench.core.scores import Record, Scores
from aerbench.core.task import Settings, Task
from aerbench.suites.plain import PlainSuite
from aerbench.suites.worlds import options
from aerbench.suites.worlds.engine.world import World
from aerbench.suites.worlds.families import FAMILIES
from aerbench.suites.worlds.grading import examine, play, scenario_of
from aerbench.suites.worlds.making.generator import budget_for, draw_task
from aerbench.suites.worlds.metrics import measures
from aerbench.suites.worlds.metrics.coupling import by_intervention
from aerbench.suites.worlds.probes import probes_of

_CERTIFICATE = "certificate.json"
_ATTEMPTS = 20


class Worlds(PlainSuite):
    name = "worlds"
    summary = "stateful work behind typed tools, judged by the final state"
    levels = options.LEVELS
    baseline = Baseline(solver="g3", model="scripted/careful", options={"family": ",".join(FAMILIES)})

    def settled(self, settings: Settings) -> Settings:
        return options.settled(settings, FAMILIES)

    def budget(self, settings: Settings) -> Budget:
        return budget_for(self.settled(settings))

    def make(self, key: Key, settings: Settings) -> Task:
        settings = self.settled(settings)
        redraws: list[str] = []
        for attempt in range(_ATTEMPTS):
            task = draw_task(key, settings, attempt)
            certificate = replace(examine(task), redraws=tuple(redraws))
            if certificate.certified:
                return replace(task, private={**task.private, _CERTIFICATE: stored.dump(certificate)})
            redraws.append(certificate.flaws[0])
        raise AerError(f"no fair world came of {_ATTEMPTS} draws: {redraws[-1]}. Try another secret.")

    def open(self, task: Task, seed: int) -> World:
        """The task fixes everything that happens, so the seed has nothing left to decide."""
        return World(scenario_of(task))

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        scenario = scenario_of(task)
        played = play(task, record, scenario)
        coupling = by_intervention(scenario, played.calls, played.trace)
        found = measures(
            played.trace, played.spent, played.events, intended=played.intended, coupling=coupling
        )
        return Scores(played.score, {"success": played.score}, found, played.score == 1, played.problems)

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        claims, failure = [], None
        for day, ending in enumerate(play(task, record).trace.endings, 1):
            said = "done" if ending.claimed_done else ""
            truths = ending.unmet or ["the final state is right"]
            claims += [Claim(f"day {day}", truth, said, ending.success) for truth in truths]
            if not failure and not ending.success:
                failure = Failure(f"day {day}", "its final state", "nothing amiss", "\n".join(ending.unmet))
        return Explanation(tuple(claims), failure)

    def probes(self, task: Task, stream: Stream) -> Probes:
        return probes_of(task)

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        name = f"task {task.card.id}: private/{_CERTIFICATE}"
        recorded = stored.load(Certificate, task.secret_file(_CERTIFICATE), name=name)
        return replace(examine(task), redraws=recorded.redraws)
