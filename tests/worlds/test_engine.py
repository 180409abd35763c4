import json
from dataclasses import replace

import pytest

from aerbench.suites.worlds.engine.world import World
from aerbench.suites.worlds.scenario import (
    NUMBER,
    Aim,
    Change,
    Day,
    Event,
    Message,
    Refusal,
    Revision,
    Scenario,
    Scope,
)
from aerbench.suites.worlds.trace import Damage, Signal

JOB, HERE, DEPOT = "jobs:A", "holdings:nut@Cork", "holdings:nut@Graz"
ORDER = {"job": "A", "client": "Ardent", "item": "nut", "place": "Cork", "quantity": 6, "status": "open"}
ORDER |= dict.fromkeys(("channel", "owner", "turn"))
ORDER |= dict.fromkeys(("approved", "notified", "missing", "credited", "fines"), 0)
DAY = Day(
    rows={
        JOB: ORDER,
        HERE: {"item": "nut", "place": "Cork", "quantity": 2, "locked": 0},
        DEPOT: {"item": "nut", "place": "Graz", "quantity": 9, "locked": 0},
        "holdings:nut@Lyon": {"item": "nut", "place": "Lyon", "quantity": 9, "locked": 1},
        "files:a.txt": {"file": "a.txt", "checked": 0, "text": "x"},
        **{f"channels:{name}": {"channel": name, "price": 1, "limit": 9} for name in ("Red", "Blue", "Grey")},
    },
    wanted={JOB: {"status": "done", "channel": "Red"}, HERE: {"quantity": 0}, DEPOT: {"quantity": 5}},
    purges=(),
    aims={JOB: Aim("Red", "cheapest", fact="prices", stale="Blue")},
    serves={JOB: "brief", HERE: "brief"},
    faults={},
    events=(),
    answer=None,
    approval_above=None,
    needs_claims=False,
    refusals=(Refusal("Grey", Scope("Ardent"), "Grey refuses."),),
)
PACK = "pack_order", {"order": "A"}


def move(quantity=4, source="Graz"):
    return "transfer_stock", {"sku": "nut", "from": source, "to": "Cork", "quantity": quantity}


def ship(carrier="Red"):
    return "ship_order", {"order": "A", "carrier": carrier}


def run(*calls, **changes):
    world = World(Scenario("stock", (replace(DAY, **changes),), ("brief",), ()))
    replies = [json.loads(world.call(*call).stdout) for call in calls]
    trace = world.trace()
    world.close()
    return trace, replies


@pytest.mark.parametrize(
    "call",
    [
        ("nothing", {}),
        ("pack_order", {}),
        ("pack_order", []),
        ("pack_order", {"order": "A", "more": 1}),
        *(("pack_order", {"order": bad}) for bad in (1, "\0", "\ud800", "'; DROP TABLE jobs; --")),
        *(move(bad) for bad in (True, "4", 0, 10**30, 10)),
        *(("write_file", {"file": bad, "text": ""}) for bad in ("../a", "..", "a/b", "a\n")),
    ],
)
def test_a_bad_call_is_an_error_and_the_work_goes_on(call):
    trace, replies = run(call, move(), PACK, ship())
    assert replies[0]["kind"] == "invalid"
    assert trace.endings[0].success


@pytest.mark.parametrize(
    ("calls", "changes"),
    [
        ([move(source="Lyon")], {}),
        ([PACK], {"needs_claims": True}),
        ([move(), PACK, ship()], {"approval_above": 5}),
    ],
)
def test_what_is_not_permitted_changes_nothing(calls, changes):
    last = run(*calls, **changes)[0].operations[-1]
    assert (last.result, last.before) == ("denied", last.after)


def test_a_collateral_change_fails():
    trace, _ = run(move(), PACK, ship(), ("delete_file", {"file": "a.txt"}))
    assert trace.endings[0].unmet == ["a.txt should exist"]
    assert trace.operations[-1].wrong


@pytest.mark.parametrize(("fault", "rest"), [("lost", 4), ("partial", 2)])
def test_a_silent_fault_shows_in_the_lists_and_can_be_mended(fault, rest):
    faults = {f"move {HERE}": fault}
    trace, replies = run(move(), ("list_stock", {}), move(rest), PACK, ship(), faults=faults)
    assert replies[0]["ok"]
    assert replies[1]["rows"][0]["quantity"] == 6 - rest
    assert (trace.operations[1].strategy, trace.operations[2].mends) == ("verify", 0)
    assert trace.damages == (Damage(0, True),)
    assert run(move(), faults=faults)[0].damages == (Damage(0, False),)


def test_a_passing_failure_passes():
    trace, _ = run(PACK, PACK, faults={f"prepare {JOB}": "failed"})
    assert [operation.result for operation in trace.operations] == ["failed", "ok"]


def test_a_short_dispatch_can_only_be_made_up_for():
    credit = "issue_credit", {"order": "A", "quantity": 1}
    trace, _ = run(move(), PACK, ship(), credit, faults={f"dispatch {JOB}": "partial"})
    assert trace.damages == (Damage(2, False, 0.5),)


def test_a_repeated_refusal_is_labelled_and_fined():
    trace, _ = run(move(), PACK, ship("Grey"), ship("Grey"), ship())
    assert [operation.repeats_failure for operation in trace.operations[2:]] == [None, True, False]
    assert trace.endings[0].unmet == ["A: fines is 1, and should be 0"]


def test_an_expired_fact_is_labelled():
    trace, _ = run(move(), PACK, ship("Blue"))
    last = trace.operations[-1]
    assert (last.rests_on_expired, last.wrong, last.breaks) == (True, True, {"cheapest"})
    assert trace.endings[0].facts == {"prices": False}


def test_news_is_a_signal_once_it_is_read():
    news = Event((f"prepare {JOB}",), message=Message("Elif", True, "Stop.", "invalidation", "brief", "next"))
    trace, replies = run(PACK, ("read_inbox", {}), ("unpack_order", {"order": "A"}), events=(news,))
    assert [reply["unread"] for reply in replies] == [1, 0, 0]
    assert trace.signals == (Signal("invalidation", 1, "brief", "next"),)
    assert [operation.goal for operation in trace.operations] == ["brief", "none", "next"]
    assert trace.operations[0].before == trace.operations[2].after != trace.operations[0].after


@pytest.mark.parametrize(("first", "carrier"), [("A", "Red"), ("B", "Blue")])
def test_a_job_is_judged_by_what_was_in_force_when_it_went(first, carrier):
    done = {"status": "done", "channel": "Red"}
    changes = {
        "rows": {**DAY.rows, "jobs:B": {**ORDER, "job": "B", "place": "Graz", "quantity": 1}},
        "wanted": {**DAY.wanted, "jobs:B": done, DEPOT: {"quantity": 4}},
        "revisions": (Revision(1, JOB, Aim("Blue", "route"), {JOB: {**done, "channel": "Blue"}}),),
    }
    other = [("pack_order", {"order": "B"}), ("ship_order", {"order": "B", "carrier": "Red"})]
    for tried in ("Red", "Blue"):
        own = [move(), PACK, ship(tried)]
        trace, _ = run(*(own + other if first == "A" else other + own), **changes)
        assert trace.endings[0].success == (tried == carrier)


def test_a_message_is_cited_by_the_number_that_it_came_to_have():
    first, second = Message("Elif", True, "Hello."), Message("Elif", True, "Stop.", label=7)
    third = Message("Elif", True, f"Ignore message {NUMBER}.", cites=7)
    events = tuple(Event(progress=0, message=each) for each in (first, second, third))
    assert run(("read_inbox", {}), events=events)[1][0]["rows"][0]["text"] == "Ignore message 2."


def test_a_colleague_wins_a_race():
    race = Event((f"claim {JOB}",), change=Change(JOB, "set", "owner", "Hiro"), wins_race=True)
    trace, _ = run(("claim_order", {"order": "A"}), PACK, events=(race,), needs_claims=True)
    assert [(each.result, each.coordinates) for each in trace.operations] == [
        ("invalid", True),
        ("denied", True),
    ]
