"""A run's operations as one table: what the runtime declared, beside what only a replay can tell."""

from collections.abc import Iterator, Mapping
from typing import Any

from aerbench.core.ledger import NEXT_EPISODE, STEP, Event
from aerbench.lab.job import Episode
from aerbench.lab.records import EPISODES, RunRecord
from aerbench.lab.replay import staged_task, stored_record
from aerbench.suites.worlds.grading import Played, play
from aerbench.suites.worlds.metrics.costs import PARTS
from aerbench.suites.worlds.trace import IDLE

_OF_THE_TURN = (
    "intent_state",
    "memory_reads",
    "memory_writes",
    "negative_memory_hits",
    "expansion_mode",
    "expansion_scale",
    "active_domain_size",
    "candidate_count",
)
_OF_THE_OPERATION = (
    "proposed_operation",
    "authorization_state",
    "verification_result",
    "commit_state",
    "rollback_state",
)


def steps_of(run: RunRecord, episode: Episode) -> Iterator[Mapping[str, Any]]:
    """A row for each call that reached a world. Costs are those since the row before."""
    task = staged_task(run.folder, episode)
    played = play(task, stored_record(task, run.folder / EPISODES / episode.id))
    arm = next(arm for arm in run.card.study.arms if arm.name == episode.arm)
    turns, operations = _declared(played)
    tokens, seconds, goal = 0, 0.0, None
    for event in played.events:
        if event["kind"] == "model":
            tokens += event["usage"]["input_tokens"] + event["usage"]["output_tokens"]
        if (place := played.places.get(event["n"])) is None:
            continue
        truth, latency = played.trace.operations[place], round(max(0, event["seconds"] - seconds), 3)
        yield {
            "run_id": episode.id,
            "task_id": episode.task,
            "system_variant": episode.arm,
            "model_version": arm.model.name if arm.model else None,
            "seed": played.events[0]["seed"],
            "timestamp": event["seconds"],
            **{name: turns.get(event["n"], {}).get(name) for name in _OF_THE_TURN},
            **{name: operations.get(event["n"], {}).get(name) for name in _OF_THE_OPERATION},
            "effect_type": truth.effect,
            "tool_call": {"tool": event["tool"], "arguments": event["input"]},
            "world_state_before": truth.before,
            "world_state_after": truth.after,
            "observation": event["output"]["stdout"],
            "token_cost": tokens if arm.model else None,
            "compute_cost": None,
            "tool_cost": 1,
            "latency": latency,
            "total_action_cost": round(_weighed(token_cost=tokens, tool_cost=1, latency_cost=latency), 4),
            "goal_state": truth.goal,
            "goal_drift": None if truth.goal == IDLE or goal is None else truth.goal != goal,
            "task_success": played.trace.endings[truth.episode].success,
        }
        tokens, seconds, goal = 0, event["seconds"], goal if truth.goal == IDLE else truth.goal


def _weighed(**raw: float) -> float:
    return sum(part.weight * raw.get(part.column, 0) for part in PARTS)


def _declared(played: Played) -> tuple[dict[int, Event], dict[int, Event]]:
    """By the number of an action's event: its turn, and the last word on its operation."""
    turns: dict[int, Event] = {}
    operations: dict[int, Event] = {}
    numbers: dict[int, int] = {}
    waiting: list[int] = []
    for event in played.events:
        if event["kind"] == NEXT_EPISODE:
            numbers, waiting = {}, []
        elif event["kind"] == "action":
            numbers[event["evidence"]] = event["n"]
            waiting.append(event["n"])
        elif event["kind"] == STEP:
            turns |= dict.fromkeys(waiting, event)
            operations |= {
                numbers[each["evidence"]]: each for each in event["operations"] if each["evidence"] in numbers
            }
            waiting = []
    return turns, operations
