import socket
from contextlib import ExitStack

import pytest
from providers import MODELS, WIRES, Says, Stall, error, in_turn, isolate, serve

from aerbench.core.budget import Budget, Meter
from aerbench.core.errors import ProviderError
from aerbench.core.model import Interrupted, Message, ModelSpec
from aerbench.models import client, open_model, posting, retrying
from aerbench.models.hosted import requesting

QUESTION = [Message("user", "word" * 100)]


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    isolate(monkeypatch)


def ask(spec, seconds):
    return open_model(spec).ask(QUESTION, [], excuse=float, seconds_left=lambda: seconds)


@pytest.mark.parametrize("blanks", [False, True], ids=["silent", "sending blanks"])
@pytest.mark.parametrize("wire", WIRES)
def test_a_call_that_outlasts_the_time_is_hung_up_on_and_its_input_is_estimated(wire, blanks):
    stall = Stall(blanks)
    with serve(in_turn(Says("warm"), stall)) as server:
        ask(server.spec(wire), 60)
        with pytest.raises(Interrupted) as raised:
            ask(server.spec(wire), 0.3)
        assert stall.hung_up.wait(20)
    usage = raised.value.usage
    assert (usage.input_tokens, usage.output_tokens, usage.estimated) == (100, 0, True)
    assert len(server.requests) == 2


def test_a_wait_longer_than_the_time_left_doesnt_interrupt_the_call(monkeypatch):
    now = [0.0]
    meter = Meter(Budget(30, 1, 1, 1), clock=lambda: now[0])

    class Clock:
        def monotonic(self):
            return now[0]

        def sleep(self, seconds):
            now[0] += max(seconds, 1)

    monkeypatch.setattr(retrying, "time", Clock())
    with serve(in_turn(error(429, "wait", headers={"Retry-After": "100"}), Says("ok"))) as server:
        model = open_model(server.spec("chat"))
        reply = model.ask(QUESTION, [], excuse=meter.excuse, seconds_left=lambda: meter.left("seconds"))
    assert (reply.message.text, now[0] >= 100, meter.seconds) == ("ok", True, 0)


def test_a_provider_that_is_silent_past_its_own_limit_is_tried_again(monkeypatch):
    monkeypatch.setattr(client, "REPLY_SECONDS", 0.3)
    with serve(in_turn(Stall(), Says("ok"))) as server:
        assert ask(server.spec("chat"), 60).message.text == "ok"


@pytest.mark.parametrize("wire", ["chat", "anthropic"])
def test_a_server_that_accepts_no_connection_is_the_providers_failure_however_short_the_time(
    wire, monkeypatch
):
    for module in posting, requesting:
        monkeypatch.setattr(module, "CONNECT_SECONDS", 0.03)
    with ExitStack() as stack:
        full = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        stack.enter_context(socket.create_connection(full.getsockname()))
        with pytest.raises(ProviderError):
            ask(ModelSpec(MODELS[wire], f"http://127.0.0.1:{full.getsockname()[1]}"), 0.01)
