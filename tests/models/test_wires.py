import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest
from providers import KEY, SIGNATURE, WIRES, Drop, Raw, Says, bash, error, in_turn, isolate, serve

from aerbench.core.environment import Tool
from aerbench.core.errors import ContentRefused, ContextOverflow, InputError, ProviderError
from aerbench.core.model import BilledRefusal, Message, Surprisal
from aerbench.models import chat, open_model
from aerbench.models.backend import OncePerMessage
from aerbench.models.hosted import sdks
from aerbench.models.retrying import ATTEMPTS

BASH = Tool("bash", "Runs it.", {"type": "object", "properties": {"command": {"type": "string"}}})
OPENING = (Message("system", "Be brief."), Message("user", "Begin."))
every_wire = pytest.mark.parametrize("wire", WIRES)

OVERFLOWS = {
    "chat": error(400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded"),
    "responses": error(400, "Your input exceeds the context window of this model."),
    "anthropic": error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
    "gemini": error(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
}
EMPTY = {"chat": {"choices": []}, "responses": {}, "anthropic": {}, "gemini": {"candidates": []}}


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    isolate(monkeypatch)


def ask(spec, messages=OPENING, excuse=lambda _: None, seed=None):
    return open_model(spec).ask(messages, [BASH], excuse=excuse, seed=seed)


def two_turns(spec):
    first = ask(spec).message
    stored = replace(first, native=json.loads(json.dumps(first.native)))
    ask(spec, [*OPENING, stored, *(Message("tool", "its output", answers=call) for call in first.calls)])
    return first


@every_wire
def test_a_reply_has_its_text_calls_and_tokens_and_a_cached_token_costs_less(wire):
    said = bash("ls", "pwd", text="Looking.", input_tokens=1000, cached_tokens=800)
    with serve(in_turn(said, replace(said, cached_tokens=0))) as server:
        reply, uncached = ask(server.spec(wire)), ask(server.spec(wire))
    assert (reply.message.text, reply.cut_short) == ("Looking.", False)
    assert [json.loads(call.arguments)["command"] for call in reply.message.calls] == ["ls", "pwd"]
    assert (reply.usage.input_tokens, reply.usage.cached_tokens, reply.usage.output_tokens) == (1000, 800, 10)
    assert 0 < reply.usage.cost < uncached.usage.cost
    request = server.requests[0]
    assert request.wire == wire
    assert KEY in str(request.headers)
    assert all(words in request.text for words in ("Be brief.", "Begin.", "Runs it."))


@every_wire
def test_signed_reasoning_goes_back_after_being_stored_as_json(wire):
    with serve(in_turn(bash("ls", reasoning="Let me think."))) as server:
        assert two_turns(server.spec(wire, reasoning="high")).reasoning == "Let me think."
    assert all(words in server.requests[1].text for words in (SIGNATURE, "Let me think.", "its output"))


@pytest.mark.parametrize(
    ("wire", "turns", "parts"), [("anthropic", "messages", "content"), ("gemini", "contents", "parts")]
)
def test_the_results_of_parallel_calls_come_in_one_message(wire, turns, parts):
    with serve(in_turn(bash("ls", "pwd"))) as server:
        two_turns(server.spec(wire))
    assert [len(turn[parts]) for turn in server.requests[1].body[turns]] == [1, 2, 2]


@pytest.mark.parametrize("wire", ["responses", "gemini"])
def test_passing_the_sdks_walk_by_leaves_the_request_as_the_sdk_would_write_it(wire, monkeypatch):
    with serve(in_turn(bash("ls", "pwd", text="Looking.", reasoning="Hm."))) as server:
        first = ask(server.spec(wire)).message
        messages = [*OPENING, first, *(Message("tool", "out", answers=call) for call in first.calls)]
        ask(server.spec(wire), messages)
        monkeypatch.setattr(sdks, "_send_input_unwalked", lambda _: None)
        monkeypatch.setattr(sdks, "_send_contents_unwalked", lambda _: None)
        ask(server.spec(wire, context_tokens=999), messages)
    assert server.requests[1].body == server.requests[2].body


def test_anthropic_is_asked_to_cache_and_openai_to_store_nothing():
    with serve(in_turn(Says("ok"))) as server:
        ask(server.spec("anthropic"))
        ask(server.spec("responses"))
    anthropic, openai = (request.body for request in server.requests)
    assert (
        anthropic["cache_control"]["type"] == anthropic["system"][0]["cache_control"]["type"] == "ephemeral"
    )
    assert (openai["store"], openai["include"]) == (False, ["reasoning.encrypted_content"])


@every_wire
def test_the_output_limit_is_sent_and_reaching_it_is_reported(wire):
    with serve(in_turn(Says("I was about to", finish="length"))) as server:
        assert ask(server.spec(wire, max_output_tokens=4321)).cut_short
    assert "4321" in server.requests[0].text


@every_wire
@pytest.mark.parametrize(
    "failure",
    [
        error(429, "slow down"),
        error(500, "oops"),
        error(529, "overloaded"),
        Raw(502, b"<html>bad gateway</html>"),
        Raw(200, b"<html>"),
        Raw(200, b"null"),
        error(200, "upstream failed"),
        Drop(),
        None,
    ],
    ids=["429", "500", "529", "html 502", "html 200", "null", "error in a 200", "dropped", "no choices"],
)
def test_a_passing_failure_is_retried_off_the_clock(wire, failure):
    excused = []
    with serve(in_turn(failure or Raw(200, EMPTY[wire]), Says("ok"))) as server:
        assert ask(server.spec(wire), excuse=excused.append).message.text == "ok"
    assert len(server.requests) == 2
    assert sum(excused) > 0


@every_wire
@pytest.mark.parametrize("failure", [error(503, f"no room for {KEY}"), Drop()], ids=["503", "dropped"])
def test_retries_are_one_bounded_layer(wire, failure):
    with serve(in_turn(failure)) as server, pytest.raises(ProviderError) as raised:
        ask(server.spec(wire))
    assert len(server.requests) == ATTEMPTS
    assert KEY not in str(raised.value)


@every_wire
def test_retry_after_is_honoured_and_excused(wire):
    excused = []
    with serve(
        in_turn(Says("warm"), error(429, "wait", headers={"Retry-After": "0.2"}), Says("ok"))
    ) as server:
        ask(server.spec(wire))
        ask(server.spec(wire), excuse=excused.append)
    assert sum(excused) >= 0.2


@every_wire
@pytest.mark.parametrize(
    ("failure", "kind", "words"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), InputError, "refused the key"),
        (error(400, "API key not valid. Please pass a valid API key."), InputError, "refused the key"),
        (error(404, "no such thing"), InputError, "doesn't know the model"),
        (error(429, "You exceeded your quota", "insufficient_quota"), InputError, "no credit"),
        (error(400, "filtered", "content_filter"), ContentRefused, "filter"),
        (error(200, "flagged by moderation"), ContentRefused, "filter"),
        (error(400, f"unknown field {KEY}"), ProviderError, "unknown field"),
        (None, ContextOverflow, "longer than"),
    ],
    ids=["401", "bad key", "404", "quota", "filter", "filter in a 200", "400", "overflow"],
)
def test_a_lasting_failure_is_raised_at_once_without_the_key(wire, failure, kind, words):
    with serve(in_turn(failure or OVERFLOWS[wire])) as server, pytest.raises(kind, match=words) as raised:
        ask(server.spec(wire))
    assert len(server.requests) == 1
    assert KEY not in str(raised.value)


@every_wire
def test_a_filtered_reply_is_a_refusal_that_keeps_its_usage(wire):
    with serve(in_turn(Says(finish="filter"))) as server, pytest.raises(BilledRefusal) as raised:
        ask(server.spec(wire))
    assert (raised.value.usage.tokens, len(server.requests)) == (110, 1)


def test_a_prompt_that_gemini_blocks_is_a_refusal():
    blocked = Raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})
    with serve(in_turn(blocked)) as server, pytest.raises(ContentRefused):
        ask(server.spec("gemini"))


def test_a_call_that_gemini_couldnt_parse_is_charged_and_isnt_the_end():
    body = {
        "candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}],
        "usageMetadata": {"promptTokenCount": 7},
    }
    with serve(in_turn(Raw(200, body))) as server:
        reply = ask(server.spec("gemini"))
    assert (reply.cut_short, reply.usage.tokens) == (True, 7)


@pytest.mark.parametrize("wire", ["chat", "responses"])
@pytest.mark.parametrize("arguments", ['{"command": "ls', "[1]", '{"command": "\\ud800"}'])
def test_broken_arguments_reach_the_agent_as_written_and_go_back_as_an_object(wire, arguments):
    with serve(in_turn(Says(calls=(("bash", arguments),)))) as server:
        assert two_turns(server.spec(wire)).calls[0].arguments == arguments
    assert "INVALID_JSON" in server.requests[1].text


def test_a_server_that_gives_no_ids_or_usage_is_still_metered():
    call = {"function": {"name": "bash", "arguments": {"command": "ls"}}}
    with serve(in_turn(Raw(200, {"choices": [{"message": {"tool_calls": [call, call]}}]}))) as server:
        reply = ask(server.spec("chat", name="openai/home-made"))
    assert len({call.id for call in reply.message.calls}) == 2
    assert (reply.usage.tokens > 50, reply.usage.cost, reply.usage.estimated) == (True, None, True)


@every_wire
def test_only_counts_that_the_provider_didnt_give_are_estimated(wire):
    with serve(in_turn(Says("ok"), Says("word" * 9, input_tokens=0, output_tokens=0))) as server:
        counted, uncounted = (ask(server.spec(wire)).usage for _ in range(2))
    assert (counted.estimated, uncounted.estimated, uncounted.output_tokens) == (False, True, 9)
    assert uncounted.input_tokens == pytest.approx(len(server.requests[1].raw) / 4, abs=1)


@every_wire
def test_a_seed_is_sent_only_where_the_format_has_one(wire):
    with serve(in_turn(Says("ok"))) as server:
        reply = ask(server.spec(wire), seed=7654321)
    (request,) = server.requests
    expected = 7654321 if wire in ("chat", "gemini") else None
    assert reply.seed == request.body.get("generationConfig", request.body).get("seed") == expected
    assert ("7654321" in request.text) == bool(expected)


def test_a_server_that_rejects_a_seed_is_asked_without_one_from_then_on():
    with serve(lambda asked: error(400, 'Unknown name "seed"') if "seed" in asked.body else Says()) as server:
        assert [ask(server.spec("chat"), seed=5).seed for _ in range(2)] == [None, None]
    assert [request.body.get("seed") for request in server.requests] == [5, None, None]


def test_an_error_that_merely_quotes_the_seed_doesnt_end_seeding():
    with serve(in_turn(*[error(400, "bad input: {'seed': 5}")] * 2, Says())) as server:
        with pytest.raises(ProviderError):
            ask(server.spec("chat"), seed=5)
        assert ask(server.spec("chat"), seed=5).seed == 5


@every_wire
def test_acting_by_schema_looks_like_tool_calls_and_sends_none(wire):
    turn = json.dumps({"text": "Looking.", "call": {"name": "bash", "arguments": {"command": "ls"}}})
    with serve(in_turn(Says(turn), Says(turn), Says('{"text": "Done.", "call": null}'))) as server:
        first = two_turns(server.spec(wire, acting="schema"))
        last = ask(server.spec(wire, acting="schema")).message
    assert (first.text, first.calls[0].name, first.calls[0].arguments) == (
        "Looking.",
        "bash",
        '{"command": "ls"}',
    )
    assert (last.text, last.calls) == ("Done.", ())
    second = server.requests[1]
    assert not second.body.get("tools")
    assert all(words in second.text for words in ("anyOf", "Runs it.", "The result of bash", "Looking."))


def test_the_instructions_for_a_schema_name_every_key_and_hold_no_reply_to_copy():
    with serve(in_turn(Says("{}"))) as server:
        ask(server.spec("chat", acting="schema"))
    instructions = server.requests[0].body["messages"][0]["content"].partition("- bash")[0]
    assert all(f"`{key}`" in instructions for key in ("text", "call", "name", "arguments"))
    assert not set('{"') & set(instructions)


def test_a_reply_outside_the_schema_is_a_broken_call_and_not_the_end():
    with serve(in_turn(Says("I would run ls."))) as server:
        assert ask(server.spec("chat", acting="schema")).message.calls[0].arguments == "I would run ls."


@every_wire
def test_64_threads_wait_on_one_model_at_once(wire):
    everyone = Barrier(64, timeout=30)
    with serve(lambda _: Says(str(everyone.wait()))) as server, ThreadPoolExecutor(64) as pool:
        replies = list(pool.map(ask, [server.spec(wire)] * 64))
        assert open_model(server.spec(wire)) is open_model(server.spec(wire))
    assert len({reply.message.text for reply in replies}) == 64


def test_an_old_message_isnt_encoded_again(monkeypatch):
    seen = []
    monkeypatch.setattr(chat, "_outgoing", lambda message: seen.append(message.text) or {})
    with serve(in_turn(bash("ls"))) as server:
        two_turns(server.spec("chat"))
    assert seen == ["Be brief.", "Begin.", "", "its output"]


def test_a_new_message_at_a_dead_ones_address_is_converted_afresh():
    convert = OncePerMessage(lambda message: message.text)
    assert [convert(Message("user", str(n))) for n in range(9)] == [str(n) for n in range(9)]


def test_chat_completions_import_no_sdk():
    with serve(in_turn(Says("ok"))) as server:
        program = f"""
import sys
from aerbench.core.model import Message, ModelSpec
from aerbench.models import open_model
assert "httpx2" not in sys.modules
open_model({server.spec("chat")!r}).ask([Message("user", "hi")], [], excuse=float)
assert not {{"openai", "anthropic", "pydantic_ai"}} & set(sys.modules)
"""
        subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("given", "surprisal"),
    [
        ((math.log(1 / 2), math.log(1 / 8), 0, 1e-7), Surprisal(tokens=4, bits=4)),
        ((math.log(1 / 4), -9999.0, None, "low", math.nan, -math.inf, 3), Surprisal(tokens=1, bits=2)),
        ((None,), None),
        ((), None),
    ],
)
def test_log_probabilities_are_asked_for_only_when_wanted_and_the_known_ones_are_summed(given, surprisal):
    with serve(in_turn(Says("Hello.", logprobs=given))) as server:
        assert ask(server.spec("chat", logprobs=True)).surprisal == surprisal
        assert ask(server.spec("chat")).surprisal is None
    assert "logprobs" not in server.requests[1].body
