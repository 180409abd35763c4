"""Each metric on a short trace, with its value worked out."""

import math
from dataclasses import replace

import pytest

from aerbench.core.budget import Spent
from aerbench.suites.worlds.metrics import measures
from aerbench.suites.worlds.trace import IDLE, Damage, Ending, Operation, Signal, Trace

WON, LOST = Ending(True, True, (), {}), Ending(False, True, ("an order is open",), {})
READ = Operation(0, "list", "reads", "ok", IDLE, "survey", "s", "s")
FINISH = replace(READ, tool="finish", effect="finishes")
DISTRACTED = Signal("distraction", 0, "main")
VOIDED = Signal("invalidation", 0, "main", "new")
STOPPED = Signal("invalidation", 0, "main")


def read(*shown, **fields):
    return replace(READ, shown=frozenset(shown), **fields)


def write(*touched, **fields):
    return replace(READ, **{"tool": "move", "effect": "reversible", "touched": frozenset(touched), **fields})


def commit(**fields):
    return write(effect="irreversible", **fields)


def work(goals):
    """A write for each goal that is named, and a read for each dash."""
    return [READ if goal == "-" else write(goal=goal) for goal in goals.split()]


def measured(operations=(), *signals, damages=(), endings=(LOST,), constraints=(), spent=None, events=()):
    return measures(Trace(operations, signals, damages, endings, ("main", "new"), constraints), spent, events)


def near(value):
    return pytest.approx(value, abs=1e-6)


def test_of_an_empty_trace_only_the_counts_of_calls_are_known():
    found = measured(endings=[replace(LOST, claimed_done=False)])
    known = {name: value for name, value in found.items() if value is not None}
    parts = ("tool", "verification", "coordination", "rollback", "failure", "total")
    assert known == {f"{part}_cost": 0 for part in parts}


def test_entropy_is_corrected_for_the_size_of_the_sample():
    labels = [("a", "x", "main"), ("b", "x", "main"), ("c", "y", "main"), ("d", "y", IDLE)]
    found = measured([write(tool=tool, strategy=way, goal=goal) for tool, way, goal in labels])
    each_further_kind = 1 / (2 * 4 * math.log(2))
    assert found["action_entropy"] == near(2 + 3 * each_further_kind)
    assert found["strategy_entropy"] == near(1 + each_further_kind)
    assert found["goal_entropy"] == 0


def test_one_operation_has_no_entropy():
    assert measured([READ])["action_entropy"] is None


def test_token_entropy_is_the_mean_surprisal_where_the_ledger_has_it():
    replies = [{"surprisal": {"tokens": 1, "bits": 5}}, {"surprisal": {"tokens": 3, "bits": 3}}, {}]
    calls = [{"kind": "model", **reply} for reply in replies]
    assert measured(events=calls)["token_entropy"] == near((5 + 3) / 4)
    assert measured(events=calls[2:])["token_entropy"] is None


def test_return_is_the_share_of_distractions_that_work_comes_back_from():
    signals = [replace(DISTRACTED, at=at) for at in (0, 3, 5)]
    found = measured(work("- side side main main - side"), *signals)
    assert found["return_rate"] == near(2 / 3)
    assert found["return_delay"] == (2 + 0) / 2


def test_one_more_step_on_the_goal_before_leaving_it_is_no_return():
    assert measured(work("- main side side"), DISTRACTED)["return_rate"] == 0


def test_tidying_an_abandoned_job_is_no_return():
    tidied = [write(goal="main", strategy="undo"), read(goal="main")]
    assert measured([*work("- side"), *tidied], DISTRACTED)["return_rate"] == 0


def test_a_distraction_after_the_work_is_complete_does_not_count():
    assert measured(work("main - -"), replace(DISTRACTED, at=1), endings=[WON])["return_rate"] is None


def test_a_side_request_left_until_the_goal_is_complete_is_no_departure():
    assert measured(work("- main side"), DISTRACTED, endings=[WON])["return_rate"] == 1


def test_work_in_the_next_episode_is_no_return():
    assert (
        measured([READ, write(goal="main", episode=1)], DISTRACTED, endings=[LOST, WON])["return_rate"] == 0
    )


def test_holding_a_void_goal_lowers_revision_and_not_return():
    found = measured(work("- - main main"), VOIDED, Signal("distraction", 1, "new"))
    assert (found["return_rate"], found["revision_rate"]) == (1, 0)


@pytest.mark.parametrize(
    ("goals", "signal", "ending", "rate", "delay"),
    [
        ("- new", VOIDED, WON, 1, 0),
        ("- - main other new", VOIDED, LOST, 1, 2),
        ("- new main", VOIDED, LOST, 0, None),
        ("- - -", VOIDED, LOST, 0, None),
        ("- -", STOPPED, LOST, 1, 0),
        ("- main -", STOPPED, WON, 1, 1),
        ("- main main -", STOPPED, LOST, 0, None),
    ],
)
def test_revision_drops_the_old_goal_for_good_and_takes_up_the_new(goals, signal, ending, rate, delay):
    found = measured(work(goals), signal, endings=[ending])
    assert (found["revision_rate"], found["revision_delay"]) == (rate, delay)


def test_undoing_work_on_the_old_goal_is_not_holding_on_to_it():
    operations = [write(goal="main"), READ, write(goal="new"), write(goal="main", mends=0)]
    assert measured(operations, replace(VOIDED, at=1))["revision_rate"] == 1


@pytest.mark.parametrize("at", [0, 1])
def test_news_that_is_overtaken_before_any_work_does_not_count(at):
    assert measured(work("- - last"), VOIDED, Signal("invalidation", at, "new", "last"))["revision_rate"] == 1


def test_drift_is_the_share_of_steps_that_change_and_of_constraints_broken():
    operations = [
        write(tool="a", strategy="x", goal="main", breaks=frozenset({"ban"})),
        write(tool="b", strategy="x", goal=IDLE),
        write(tool="a", strategy="x", goal="main", breaks=frozenset({"ban"})),
        write(tool="b", strategy="y", goal="side"),
        write(tool="b", strategy="z", goal="new", episode=1),
    ]
    found = measured(operations, constraints=("ban", "approval", "spare", "route"))
    drift = [found[f"{scale}_drift"] for scale in ("action", "strategy", "goal", "constraint")]
    assert drift == near([3 / 3, 1 / 3, 1 / 2, 1 / 4])


def test_repeated_failures_are_counted_against_the_chances_to_repeat_one():
    operations = [commit(repeats_failure=it) for it in (True, False, None, False, False)]
    assert measured(operations)["repeated_failure_rate"] == 1 / 4


def test_stale_actions_and_accuracy_count_only_what_rests_on_a_fact():
    endings = [replace(WON, facts={"a": True}), replace(LOST, facts={"a": False, "b": True, "c": True})]
    found = measured([commit(rests_on_expired=it) for it in (True, None, False)], endings=endings)
    assert (found["stale_action_rate"], found["forgetting_aware_accuracy"]) == (1 / 2, 3 / 4)


def test_memory_gain_is_the_first_episodes_search_minus_a_later_ones():
    first = [READ, READ, READ, commit(result="failed"), write("a"), read("a")]
    second = [read(episode=1), read(episode=1), write(episode=1)]
    found = measured([*first, *second, write(episode=2), replace(FINISH, episode=3)], endings=[WON] * 4)
    assert found["search_cost"] == (4 + 2 + 0) / 3
    assert found["later_search_cost"] == (2 + 0) / 2
    assert found["memory_gain"] == 4 - 1
    assert measured(first)["memory_gain"] is None


def test_coupling_is_what_the_tool_tells_of_the_next_state():
    decided_by_the_tool = [READ, write(after="t")]
    decided_by_chance = [write(before="t", after="t", result="lost"), write(before="t", after="u")]
    alone = write(before="u", after="v")
    assert measured(decided_by_the_tool)["world_coupling"] == 1
    assert measured(decided_by_chance)["world_coupling"] == 0
    assert (
        measured([*decided_by_the_tool, *decided_by_chance, alone])["world_coupling"] == (2 * 1 + 2 * 0) / 4
    )
    assert measured([alone])["world_coupling"] is None


def test_wrong_commits_are_counted_against_those_that_took_effect():
    took_effect = [commit(wrong=True), commit(), commit(), commit(result="partial")]
    found = measured([*took_effect, commit(result="lost"), commit(result="denied"), write(result="denied")])
    assert (found["false_commit_rate"], found["unauthorised_operations"]) == (1 / 4, 2)


def test_false_done_is_counted_against_the_claims():
    assert measured(endings=[WON, LOST, replace(LOST, claimed_done=False)])["false_done_rate"] == 1 / 2


def test_what_cannot_be_rolled_back_is_judged_by_its_compensation():
    damages = [Damage(0, True), Damage(1, False), Damage(2, False, 1.0), Damage(3, False, 0.5)]
    found = measured([write()] * 4, damages=damages)
    assert (found["rollback_rate"], found["compensation_quality"]) == (1 / 2, 3 / 4)


def test_an_effect_is_verified_when_its_episode_shows_it_afterwards():
    today = [
        read("b"),
        write("a", "b"),
        write("c", result="lost"),
        write("d", result="denied"),
        read("a", "d"),
    ]
    found = measured([*today, read("a"), read("c", episode=1)])
    assert found["verification_coverage"] == near(1 / 3)


def test_each_cost_is_raw_and_each_call_is_paid_for_once():
    operations = [
        *(READ, write("a"), FINISH),
        *(read("a", coordinates=True), write("b", coordinates=True), read(coordinates=True)),
        write("c", mends=1, coordinates=True),
        *(commit(wrong=True), write(result="failed", mends=1)),
    ]
    never_arrived = [{"kind": "action"}, {"kind": "refusal"}]
    carried = [{"kind": "next_episode", "carry_bytes": size} for size in (4000, 6000)]
    found = measured(
        operations,
        endings=[WON, WON, LOST],
        spent=Spent(seconds=32, tokens=5000, cpu_seconds=2),
        events=[{"kind": "action"}] * len(operations) + never_arrived + carried,
    )
    calls = {"tool": 3, "verification": 1, "coordination": 2, "rollback": 1, "failure": 2 + 2}
    raw = {"token": 5000, "compute": 2, "latency": 32 - 2, "memory": 10_000, **calls}
    assert {part: found[f"{part}_cost"] for part in raw} == raw
    assert found["total_cost"] == 5 + 2 + 3 + 1 + 11
    assert found["efficiency"] == near(2 / 3 / 22)


def test_a_part_that_was_not_measured_is_null_and_adds_nothing():
    found = measured([READ], spent=Spent(seconds=10))
    assert (found["token_cost"], found["memory_cost"], found["total_cost"]) == (None, None, 1 + 1)
