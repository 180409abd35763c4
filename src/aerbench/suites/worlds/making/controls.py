"""Plans that are made without doing the task."""

from aerbench.core.keys import Stream
from aerbench.suites.worlds.domain import domain_named
from aerbench.suites.worlds.engine.toolbox import toolbox
from aerbench.suites.worlds.plans import Plan, Step
from aerbench.suites.worlds.scenario import Day, Scenario


def hasty_plan(scenario: Scenario) -> Plan:
    return [[Step(domain_named(scenario.domain).tool("finish"), {"outcome": "done"})] for _ in scenario.days]


def random_plan(scenario: Scenario, calls: int, draws: Stream) -> Plan:
    """Well-typed calls that name things which exist."""
    tools = [each for each in toolbox(scenario.domain, scenario.has_files).values() if each.role != "finish"]
    plan = []
    for day, (finish,) in zip(scenario.days, hasty_plan(scenario), strict=True):
        values, steps = _values(day), []
        for declared in (draws.choice(tools) for _ in range(calls)):
            required = declared.tool.schema["required"]
            arguments = {
                word: draws.choice(values.get(declared.parameters[word], ["x"])) for word in required
            }
            steps.append(Step(declared.tool.name, arguments))
        plan.append([*steps, Step(finish.tool, {**finish.arguments, "answer": str(draws.between(1, 999))})])
    return plan


def _values(day: Day) -> dict[str, list[object]]:
    values: dict[str, list[object]] = {}
    for row in day.rows.values():
        for field, value in row.items():
            if value:
                values.setdefault(field, []).append(value)
    return values | {"from": values["place"], "to": values["place"]}
