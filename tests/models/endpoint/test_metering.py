import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
import pytest

from aerbench.core.errors import BudgetSpent
from aerbench.models.endpoint import account

REFUSED = (openai.APIStatusError, anthropic.APIStatusError)


def test_spent_tokens_refuse_the_next_call_and_stop_the_agent(start, wire):
    rig = start(wire, tokens=200)
    rig.ask()
    rig.ask()
    assert not rig.stopped.is_set()
    with pytest.raises(REFUSED, match="200 model tokens is spent") as refusal:
        rig.ask()
    assert refusal.value.response.request.headers["x-stainless-retry-count"] == "0"
    assert rig.stopped.wait(10)
    assert len(rig.provider.bodies) == 2
    with pytest.raises(BudgetSpent):
        rig.finish()


def test_output_is_capped_by_the_tokens_left(start):
    rig = start(tokens=200)
    rig.ask(max_tokens=50)
    rig.ask(max_tokens=5000)
    assert [body["max_tokens"] for body in rig.provider.bodies] == [50, 80]


def test_output_is_capped_by_the_dollars_left_and_spent_dollars_end_it(start):
    rig = start(cost=0.0003, price=(1, 10))
    rig.ask()
    assert rig.provider.bodies[0]["max_completion_tokens"] == 30
    with pytest.raises(REFUSED, match="dollars"):
        rig.ask()


def test_a_thinking_budget_shrinks_with_the_cap(start):
    rig = start("anthropic", tokens=2000)
    rig.ask(thinking={"type": "enabled", "budget_tokens": 3000})
    body = rig.provider.bodies[0]
    assert (body["max_tokens"], body["thinking"]["budget_tokens"]) == (2000, 1999)


def test_a_cap_that_is_more_than_the_model_takes_is_dropped(start):
    rig = start(tokens=50_000)
    rig.provider.script.append(lambda _: (400, {"error": {"message": "max_tokens is too large"}}))
    rig.ask()
    assert [body.get("max_completion_tokens") for body in rig.provider.bodies] == [50_000, None]


def test_calls_made_at_once_overshoot_by_one_at_most(start):
    rig = start(tokens=500)
    body = {"messages": [{"role": "user", "content": "word " * 100}], "max_tokens": 20}
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(lambda _: rig.http.post("/v1/chat/completions", json=body), range(40)))
    assert (rig.session.meter.tokens, len(rig.provider.bodies)) == (600, 5)


def test_calls_that_fit_the_budget_run_together(start):
    rig, together = start(), threading.Barrier(4, timeout=10)
    rig.provider.script.extend([lambda reply: (together.wait(), reply)[1]] * 4)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: rig.ask(), range(4)))
    assert not together.broken


def hang_up_mid_stream(rig, go_on):
    def slowly(events):
        yield from events[:3]
        go_on.wait(10)
        yield from events[3:]

    rig.provider.script.append(slowly)
    with rig.ask(stream=True) as stream:
        for _ in range(3):
            next(stream)


def test_hanging_up_mid_stream_is_charged_in_full(start, wire):
    rig, go_on = start(wire), threading.Event()
    hang_up_mid_stream(rig, go_on)
    go_on.set()
    rig.finish()
    assert rig.session.meter.tokens == 120


def test_a_call_that_outlasts_the_agent_is_estimated(start, wire, monkeypatch):
    monkeypatch.setattr(account, "_GRACE_SECONDS", 0)
    rig, go_on = start(wire), threading.Event()
    hang_up_mid_stream(rig, go_on)
    rig.finish()
    go_on.set()
    (call,) = rig.calls()
    assert call["estimated"]
    assert min(call["usage"]["input_tokens"], call["usage"]["output_tokens"]) > 0


def test_a_reply_without_usage_is_estimated(start, wire):
    rig = start(wire)
    rig.provider.script.append(lambda reply: {**reply, "usage": None})
    rig.ask([{"role": "user", "content": "word" * 1000}])
    assert rig.calls()[0]["estimated"]
    assert 1000 < rig.session.meter.tokens < 1100


def test_what_recording_raises_stops_the_agent_and_reaches_the_driver(start):
    class Purse:
        def add(self, usage):
            raise KeyboardInterrupt

    rig = start(purse=Purse())
    rig.ask()
    assert rig.stopped.wait(10)
    with pytest.raises(KeyboardInterrupt):
        rig.finish()
