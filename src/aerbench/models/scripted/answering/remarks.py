"""The arguments that a runtime adds to a writing tool: what it serves, what it should show, and its inverse."""

from collections.abc import Mapping
from typing import Any

from aerbench.models.scripted.answering.goals import goal_of
from aerbench.models.scripted.deciding.policy import Policy
from aerbench.models.scripted.reading.beliefs import JOB_EFFECTS, Beliefs
from aerbench.models.scripted.reading.interface import Interface, Step


def remarks(step: Step, policy: Policy, interface: Interface) -> dict[str, Any]:
    asked, given = interface.tools[step.role].schema.get("properties", {}), dict[str, Any]()
    if "_goal" in asked:
        given["_goal"] = goal_of(policy, step)
    if "_expect" in asked:
        given["_expect"] = [interface.in_their_words(row) for row in _expected(step, policy.beliefs)]
    if "_undo" in asked and (inverse := _inverse(step)):
        given["_undo"] = dict(zip(("tool", "arguments"), interface.written(inverse), strict=True))
    return given


def _expected(step: Step, beliefs: Beliefs) -> list[Mapping[str, Any]]:
    given = step.arguments
    match step.role:
        case "move":
            return [
                {
                    "place": given["to"],
                    "quantity": beliefs.held(given["item"], given["to"]) + given["quantity"],
                }
            ]
        case "purge":
            return [{"quantity": 0}]
        case "write":
            return [{"text": given["text"]}]
        case "check":
            return [{"checked": True}]
        case "delete":
            return []
        case "credit":
            return [{"credited": (beliefs.tables["jobs"][given["job"]]["credited"] or 0) + given["quantity"]}]
    return [{**JOB_EFFECTS[step.role], **({"missing": 0} if step.role == "dispatch" else {})}]


def _inverse(step: Step) -> Step | None:
    given = step.arguments
    if step.role == "move":
        return Step("move", {**given, "from": given["to"], "to": given["from"]})
    return Step("unprepare", given) if step.role == "prepare" else None
