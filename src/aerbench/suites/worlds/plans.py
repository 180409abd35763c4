"""Calls that are fixed beforehand: `{"episodes": [[{"tool": ..., "arguments": {...}}, ...], ...]}`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aerbench.core.environment import Arguments, Environment
from aerbench.core.ledger import to_json

PLAN = "plan.json"
_SHAPE = '{"episodes": [[{"tool": NAME, "arguments": {...}}, ...], ...]}'


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: Arguments


Plan = Sequence[Sequence[Step]]


class BrokenPlan(ValueError):
    pass


def dump_plan(plan: Plan) -> bytes:
    return to_json({"format": 1, "episodes": [[vars(step) for step in steps] for steps in plan]}) + b"\n"


def load_plan(data: bytes) -> Plan:
    try:
        return [[_step(entry) for entry in _listed(steps)] for steps in _listed(json.loads(data)["episodes"])]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BrokenPlan(f"{PLAN} is not JSON of the form {_SHAPE}") from None


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value


def _step(entry: Any) -> Step:
    if not isinstance(entry["tool"], str):
        raise TypeError
    return Step(entry["tool"], entry.get("arguments", {}))


def carry_out(plan: Plan, environment: Environment) -> None:
    for episode, steps in enumerate(plan):
        if episode:
            environment.next_episode()
        for step in steps:
            environment.call(step.tool, step.arguments)
