"""Calls that are fixed beforehand: `{"episodes": [[{"tool": ..., "arguments": {...}}, ...], ...]}`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from aerbench.core.environment import Arguments, Environment
from aerbench.core.ledger import to_json
from aerbench.suites.worlds.engine.toolbox import Declared, Rejected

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
        plan = json.loads(data)
    except json.JSONDecodeError as error:
        raise BrokenPlan(_syntax_fault(error)) from None
    except UnicodeDecodeError:
        raise BrokenPlan(f"{PLAN} is not UTF-8. Save it as that") from None
    except (ValueError, RecursionError):
        raise BrokenPlan(f"{PLAN} is nested too deep, or holds too long a number") from None
    episodes = plan.get("episodes") if isinstance(plan, dict) else None
    if not isinstance(episodes, list) or not all(isinstance(steps, list) for steps in episodes):
        raise BrokenPlan(f"{PLAN} needs `episodes`, with a list of calls for each: {_SHAPE}")
    return [
        [_step(entry, _place(episode, call)) for call, entry in enumerate(steps)]
        for episode, steps in enumerate(episodes)
    ]


def _syntax_fault(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return f"{PLAN} is empty. Write {_SHAPE}"
    return (
        f"{PLAN}, line {error.lineno}, column {error.colno}: {error.msg.lower()}. "
        "Write plain JSON, with no code fence, comment or trailing comma"
    )


def _place(episode: int, call: int) -> str:
    return f"{PLAN}, episode {episode + 1}, call {call + 1}"


def _step(entry: object, place: str) -> Step:
    if not isinstance(entry, dict) or not isinstance(entry.get("tool"), str):
        raise BrokenPlan(f"{place}: it needs `tool`, with a tool's name")
    return Step(entry["tool"], entry.get("arguments", {}))


def misfits(plan: Plan, tools: Mapping[str, Declared]) -> Iterator[str]:
    """The calls that the world turns down whatever its state. Whoever wrote the plan never sees it do so."""
    for episode, steps in enumerate(plan):
        for call, step in enumerate(steps):
            try:
                if step.tool not in tools:
                    raise Rejected(f"there is no tool {step.tool[:100]!r}.")
                tools[step.tool].checked(step.arguments)
            except Rejected as error:
                yield f"{_place(episode, call)}: {str(error).removesuffix('.')}"


def carry_out(plan: Plan, environment: Environment) -> None:
    for episode, steps in enumerate(plan):
        if episode:
            environment.next_episode()
        for step in steps:
            environment.call(step.tool, step.arguments)
