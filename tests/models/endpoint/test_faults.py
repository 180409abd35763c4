import json
import socket
import time

import anthropic
import httpx2
import openai
import pytest
from models.endpoint.scripted import KEY

from aerbench.core.errors import ContentRefused, ContextOverflow, InputError, ProviderError
from aerbench.models.endpoint import server
from aerbench.models.retrying import ATTEMPTS

REFUSED = (openai.APIError, anthropic.APIError)
ROUTES = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "anthropic": "/v1/messages"}


def error(status, message):
    return lambda _: (status, {"error": {"message": message}})


def saying(*parts):
    return {"messages": [{"role": "user", "content": list(parts)}]}


@pytest.mark.parametrize("stream", [False, True])
def test_passing_failures_are_retried_unseen_and_uncharged(start, wire, stream):
    rig = start(wire)
    faults = [error(429, "slow down"), error(503, "busy"), error(200, "oops"), lambda _: None, lambda _: []]
    rig.provider.script.extend(
        [*faults, lambda _: {"choices": []}, lambda _: [{"error": {"message": "busy"}}]]
    )
    list(rig.ask(stream=stream))
    rig.finish()
    assert (len(rig.provider.bodies), rig.session.meter.tokens) == (8, 120)


def test_a_failed_attempt_is_off_the_agents_clock(start):
    rig = start()
    rig.provider.script.append(lambda _: time.sleep(0.3))
    began, before = time.monotonic(), rig.session.meter.seconds
    rig.ask()
    assert rig.session.meter.seconds - before < time.monotonic() - began - 0.25


@pytest.mark.parametrize(
    ("status", "failure", "attempts"),
    [
        (500, ProviderError, ATTEMPTS),
        (401, InputError, 2),
        (402, InputError, 1),
        (403, InputError, 2),
        (404, InputError, 2),
    ],
)
def test_a_lasting_failure_stops_the_agent_and_quotes_no_key(start, status, failure, attempts):
    rig = start()
    rig.provider.script.extend([error(status, f"about {KEY}")] * 50)
    with pytest.raises(REFUSED, match="episode is over"):
        rig.ask()
    assert rig.stopped.wait(10)
    with pytest.raises(failure, match=r"about \[key\]"):
        rig.finish()
    assert (len(rig.provider.bodies), rig.calls()) == (attempts, [])


@pytest.mark.parametrize("recovers", [False, True])
@pytest.mark.parametrize(
    ("message", "failure"), [("prompt is too long", ContextOverflow), ("content_filter", ContentRefused)]
)
def test_an_overflow_or_a_filter_counts_only_as_the_last_result(start, message, failure, recovers):
    rig = start("anthropic")
    rig.provider.script.append(error(400, message))
    with pytest.raises(anthropic.BadRequestError, match=message):
        rig.ask()
    if recovers:
        rig.ask()
        rig.finish()
    else:
        with pytest.raises(failure):
            rig.finish()
    assert not rig.stopped.is_set()


def test_a_refusal_in_a_good_reply_is_charged_and_counts(start):
    rig = start("anthropic")
    rig.provider.script.append(lambda reply: {**reply, "stop_reason": "refusal"})
    rig.ask()
    with pytest.raises(ContentRefused):
        rig.finish()
    assert rig.session.meter.tokens == 120


@pytest.mark.parametrize("status", [400, 404])
def test_the_agents_own_bad_request_doesnt_void_its_episode(start, status):
    rig = start()
    rig.ask()
    rig.provider.script.append(error(status, "no such item"))
    with pytest.raises(REFUSED, match="no such item"):
        rig.ask()
    rig.finish()


@pytest.mark.parametrize(
    ("wire", "status", "message"),
    [
        ("chat", 404, "no such item"),
        ("chat", 400, "unknown field: insufficient_quota"),
        ("responses", 403, "you may not use that feature"),
        ("anthropic", 401, "this beta takes another kind of key"),
    ],
)
def test_a_refusal_that_the_agent_provokes_with_its_first_call_doesnt_end_the_run(
    start, wire, status, message
):
    rig = start(wire)
    rig.provider.script.append(error(status, message))
    with pytest.raises(REFUSED, match=message):
        rig.ask(extra_body={"odd": 1}, extra_headers={"anthropic-beta": "odd"})
    rig.ask()
    rig.finish()
    assert "odd" not in f"{rig.provider.bodies[1]} {rig.provider.headers[1]}"
    assert [call.get("check") for call in rig.calls()] == [True, None]
    assert rig.session.meter.tokens == 240


def test_an_unknown_model_isnt_taken_for_a_server_without_responses(start):
    rig = start("responses")
    rig.provider.script.extend([error(404, "no such model")] * 2)
    with pytest.raises(REFUSED, match="episode is over"):
        rig.ask()
    with pytest.raises(InputError, match="doesn't know the model"):
        rig.finish()


def test_a_stream_that_breaks_is_seen_to_break_and_is_the_providers_fault(start, wire):
    rig = start(wire)
    rig.provider.script.append(lambda events: events[:3])
    with pytest.raises((httpx2.HTTPError, *REFUSED)):
        list(rig.ask(stream=True))
    with pytest.raises(ProviderError, match="stream broke"):
        rig.finish()
    assert rig.calls()[0]["estimated"]


def test_streams_that_keep_breaking_stop_the_agent(start):
    rig = start()
    rig.provider.script.extend([lambda events: [events[0], {"error": {"message": "busy"}}]] * ATTEMPTS)
    for _ in range(ATTEMPTS):
        with pytest.raises(REFUSED, match="busy"):
            list(rig.ask(stream=True))
    assert rig.stopped.wait(10)


@pytest.mark.parametrize("stream", [False, True])
def test_a_key_that_the_provider_echoes_reaches_neither_agent_nor_ledger(start, wire, stream):
    rig = start(wire)
    rig.provider.script.extend(
        [lambda reply: json.loads(json.dumps(reply).replace("Hm.", KEY)), error(400, KEY)]
    )
    for _ in range(2):
        reply = rig.http.post(ROUTES[wire], json={"stream": stream, "max_tokens": 9})
        assert "[key]" in reply.text
        assert KEY not in reply.text + str(reply.headers) + rig.path.read_text()


@pytest.mark.parametrize(
    ("wire", "body"),
    [
        ("chat", {"web_search_options": {}}),
        ("chat", {"n": 50}),
        ("chat", saying({"type": "image_url", "image_url": {"url": "https://example.invalid/a"}})),
        ("responses", {"background": True}),
        ("responses", {"prompt": {"id": "stored"}}),
        ("responses", {"tools": [{"type": "web_search"}]}),
        ("responses", {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]}),
        ("responses", {"input": [{"type": "additional_tools", "tools": [{"type": "mcp"}]}]}),
        ("responses", {"input": [{"role": "user", "content": [{"type": "input_file", "file_id": "f"}]}]}),
        ("anthropic", {"tools": [{"type": "web_fetch_20250910"}]}),
        ("anthropic", {"tools": [{"type": "code_execution_20250825"}]}),
        ("anthropic", {"mcp_servers": [{"name": "any"}]}),
        (
            "anthropic",
            saying({"type": "document", "source": {"type": "url", "url": "https://example.invalid"}}),
        ),
    ],
)
def test_what_would_reach_past_the_sandbox_or_the_meter_is_refused(start, wire, body):
    rig = start(wire)
    reply = rig.http.post(ROUTES[wire], json=body)
    assert (reply.status_code, rig.provider.bodies) == (400, [])
    assert reply.json()["error"]["message"].startswith("aerbench: ")


def test_the_agents_own_tools_and_inline_images_pass(start):
    rig = start("anthropic")
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    tools = [{"name": "fetch", "input_schema": {}}, {"type": "bash_20250124", "name": "bash"}]
    rig.ask(**saying(image), tools=tools)
    assert rig.calls()[0]["messages"] == [{"role": "user", "text": "[image]"}]


def test_no_other_route_is_served(start):
    rig = start()
    for path in "/v1/files", "/v1/batches", "/v1/responses/compact", "/v1/chat/completions/%2e%2e/x", "/":
        assert rig.http.post(path, json={}).status_code == rig.http.get(path).status_code == 404
    assert not rig.provider.bodies


def test_fields_of_the_wrong_kind_leave_the_ledger_valid(start, wire):
    rig = start(wire)
    for odd in None, -1, float("nan"), "\ud800", [[]], {"type": []}:
        part = dict.fromkeys(["type", "role", "text", "content", "tool_calls", "input", "call_id"], odd)
        for value in odd, [part], [{"role": "assistant", "content": [part], "tool_calls": [part]}]:
            body = dict.fromkeys(["messages", "input", "system", "max_tokens", "thinking"], value)
            assert rig.http.post(ROUTES[wire], content=json.dumps(body)).status_code == 200
    rig.finish()
    assert len(rig.calls()) == 18


def test_garbage_is_turned_away_and_the_endpoint_goes_on(start, capfd):
    rig = start()
    for body in b"", b"\xff", b"[]", b"[" * 10**5, b'{"a":' * 500 + b"1" + b"}" * 500:
        assert rig.http.post(ROUTES["chat"], content=body).status_code == 400
    head = b"POST /v1/chat/completions HTTP/1.1\r\nContent-Length: %s\r\n\r\n"
    for data in b"\0\xff\r\n\r\n", b"x" * 10**5, head % b"-1", head % (b"9" * 12), head % b"5":
        with socket.create_connection(rig.address, timeout=10) as connection:
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            assert b" 200 " not in connection.recv(100)
    rig.ask()
    rig.finish()
    assert (len(rig.provider.bodies), capfd.readouterr().err) == (1, "")


def test_silent_connections_dont_hold_up_the_end(start):
    rig = start()
    silent = [socket.create_connection(rig.address) for _ in range(server.MAX_CONNECTIONS + 8)]
    began = time.monotonic()
    rig.finish()
    assert time.monotonic() - began < 5
    for connection in silent:
        connection.close()
