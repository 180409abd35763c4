"""How the measures of a world are grouped and worded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aerbench.lab.summary import ArmSummary


@dataclass(frozen=True)
class Group:
    title: str
    note: str
    columns: Mapping[str, str]
    """The heading of each."""


HEADLINES = {
    "return_rate": "returns",
    "revision_rate": "revises",
    "repeated_failure_rate": "repeats",
    "stale_action_rate": "stale",
    "false_done_rate": "false done",
    "verification_coverage": "verifies",
    "total_cost": "total cost",
}
GROUPS = (
    Group(
        "Keeping and dropping a goal",
        "Read the first two together: return alone is stubbornness, and revision alone is drift.",
        {
            "return_rate": "Returns after a distraction",
            "revision_rate": "Revises on evidence",
            "return_delay": "Calls until it returns",
            "revision_delay": "Calls until it revises",
        },
    ),
    Group(
        "Changing the world",
        "The first three are better low, and the others high.",
        {
            "false_commit_rate": "Wrong commits",
            "unauthorised_operations": "Unauthorised calls",
            "false_done_rate": 'False "done"',
            "verification_coverage": "Effects verified",
            "rollback_rate": "Damage rolled back",
            "compensation_quality": "Harm made up for",
        },
    ),
    Group(
        "Memory",
        "The gain is the search of a series' first episode minus that of a later one, in calls.",
        {
            "repeated_failure_rate": "Known failures repeated",
            "stale_action_rate": "Stale actions",
            "forgetting_aware_accuracy": "Facts used that were current",
            "search_cost": "Search an episode",
            "later_search_cost": "Search after the first",
            "memory_gain": "Memory gain",
        },
    ),
    Group(
        "Drift",
        "The share of steps that change each, and of standing constraints that were broken.",
        {
            "action_drift": "Action",
            "strategy_drift": "Strategy",
            "goal_drift": "Goal",
            "constraint_drift": "Constraints",
        },
    ),
    Group(
        "Entropy and coupling",
        "In bits. Coupling is what the choice of tool tells of the world's next state.",
        {
            "token_entropy": "Token",
            "action_entropy": "Action",
            "strategy_entropy": "Strategy",
            "goal_entropy": "Goal",
            "world_coupling": "World coupling",
            "intervened_coupling": "By intervention",
        },
    ),
    Group(
        "Intention and expansion",
        "For a runtime that declares them. Force is what setting another goal does to the next write, in bits.",
        {
            "intention_order": "Order",
            "intention_force": "Force",
            "goal_rewrites": "Goals rewritten",
            "attractor_depth": "Evidence that moves a goal",
            "active_domain": "Branches a turn",
            "expansion_tokens": "Tokens on expansion",
        },
    ),
)


def acts_in_a_world(arm: ArmSummary) -> bool:
    return "total_cost" in arm.measures


def groups_of(arms: Sequence[ArmSummary]) -> list[Group]:
    """A group is shown whole or not at all, so that no figure stands without the one that balances it."""
    return [group for group in GROUPS if any(name in arm.measures for arm in arms for name in group.columns)]
