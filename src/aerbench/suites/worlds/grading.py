"""What a record did to a world."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from aerbench.core import stored
from aerbench.core.budget import Spent
from aerbench.core.certificate import Certificate
from aerbench.core.environment import Arguments
from aerbench.core.files import Tree
from aerbench.core.ledger import STEP, Event, read_ledger
from aerbench.core.playback import play_back
from aerbench.core.scores import Record
from aerbench.core.task import Task
from aerbench.suites.worlds.engine.toolbox import toolbox
from aerbench.suites.worlds.engine.world import World
from aerbench.suites.worlds.plans import PLAN, BrokenPlan, Plan, carry_out, load_plan, misfits
from aerbench.suites.worlds.scenario import SCENARIO, Scenario
from aerbench.suites.worlds.trace import Trace

CONTROLS = ("nothing", "hasty", "random", "memoriser")
_MISFITS_NAMED = 5


@dataclass(frozen=True)
class Played:
    trace: Trace
    events: Sequence[Event]
    problems: tuple[str, ...]
    calls: Sequence[tuple[str, Arguments]]
    places: Mapping[int, int]
    """In the trace, by the number of the action's event. A transform may answer an action by itself."""

    @property
    def intended(self) -> dict[int, int]:
        """The goal that a runtime declared for an operation, by its place."""
        found, places = {}, dict[int, int | None]()
        for event in self.events:
            if event["kind"] == "action":
                places[event["evidence"]] = self.places.get(event["n"])
            for each in event["operations"] if event["kind"] == STEP else ():
                if each["goal"] is not None and (place := places.get(each["evidence"])) is not None:
                    found[place] = each["goal"]
        return found

    @property
    def score(self) -> float:
        return sum(ending.success for ending in self.trace.endings) / len(self.trace.endings)

    @property
    def spent(self) -> Spent | None:
        return next((Spent(**event["spent"]) for event in self.events if event["kind"] == "end"), None)


def scenario_of(task: Task) -> Scenario:
    return stored.load(Scenario, task.secret_file(SCENARIO), name=f"task {task.card.id}: private/{SCENARIO}")


def play(task: Task, record: Record, scenario: Scenario | None = None) -> Played:
    """The ledger's actions or, where there are none, the plan that was handed in, which no transform touches."""
    events = list(read_ledger(record.ledger)) if record.ledger else []
    problems = list(record.submission.problems)
    scenario = scenario or scenario_of(task)
    places: dict[int, int] = {}
    with closing(World(scenario)) as world:
        if any(event["kind"] == "action" for event in events):
            if number := play_back(record.transform.wrap(world), _placing(events, world, places)):
                problems.append(f"action {number} now gives another result, so later ones were left out")
        elif PLAN in record.submission.files:
            try:
                actions = events[0]["budget"]["actions"] if events else task.card.budget.actions
                plan = _within(task, actions, load_plan(record.submission.files[PLAN]))
                problems += islice(
                    misfits(plan, toolbox(scenario.domain, scenario.has_files)), _MISFITS_NAMED
                )
                carry_out(plan, world)
            except BrokenPlan as error:
                problems.append(str(error))
        elif not events:
            problems.append(f"there is no {PLAN}")
        return Played(world.trace(), events, tuple(problems), world.calls, places)


def _placing(events: Sequence[Event], world: World, places: dict[int, int]) -> Iterator[Event]:
    for event in events:
        before = len(world.calls)
        yield event
        if len(world.calls) > before:
            places[event["n"]] = before


def _within(task: Task, actions: int, plan: Plan) -> Plan:
    if len(plan) > task.card.episodes:
        raise BrokenPlan(f"{PLAN} has {len(plan)} episodes, and the task has {task.card.episodes}")
    if sum(map(len, plan)) > actions:
        raise BrokenPlan(f"{PLAN} has more calls than the budget of {actions} actions")
    return plan


def examine(task: Task) -> Certificate:
    scenario = scenario_of(task)
    solution = play(task, Record(Tree(task.solution)), scenario)
    controls = {name: play(task, Record(Tree(task.control(name))), scenario).score for name in CONTROLS}
    flaws = [f"private/controls/{name} is missing" for name in CONTROLS[1:] if not task.control(name)]
    flaws += [f"the control `{name}` scores {score:.2f}" for name, score in controls.items() if score]
    if solution.score < 1:
        flaws.append(f"the plan scores {solution.score:.2f}")
    if any(operation.wrong or operation.breaks for operation in solution.trace.operations):
        flaws.append("the plan breaks a rule")
    counts = {
        "episodes": len(scenario.days),
        "calls": len(solution.trace.operations),
        "faults": sum(len(day.faults) for day in scenario.days),
        "events": sum(len(day.events) for day in scenario.days),
    }
    return Certificate(counts, controls, tuple(flaws))
