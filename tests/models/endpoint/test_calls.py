import threading

import openai
import pytest
from models.endpoint.scripted import ARGUMENTS, KEY, TEXT

CALL = {"id": "c1", "name": "bash", "arguments": ARGUMENTS}
REPLY = {"role": "assistant", "text": TEXT, "calls": [CALL], "reasoning": "Hm."}


@pytest.mark.parametrize("stream", [False, True])
def test_every_wire_leaves_the_same_record(start, wire, stream):
    rig = start(wire, price=(1, 10))
    reply = rig.ask(stream=stream)
    assert "around." in repr(list(reply))
    (call,) = rig.calls()
    assert call["usage"] == {"input_tokens": 100, "cached_tokens": 40, "output_tokens": 20, "cost": 0.0003}
    assert (call["wire"], call["kept"], call["reply"]) == (wire, 0, REPLY)
    assert call["messages"] == [{"role": "user", "text": "Hello"}]
    assert "estimated" not in call
    rig.finish()


def test_the_provider_gets_the_arms_model_and_key_and_none_of_the_agents(start, wire):
    rig = start(wire, temperature=0.25, max_output_tokens=300)
    rig.ask(extra_body={"temperature": 1}, extra_headers={"OpenAI-Project": "agents-project"})
    body, headers = rig.provider.bodies[0], str(rig.provider.headers[0])
    limit = {"chat": "max_completion_tokens", "responses": "max_output_tokens", "anthropic": "max_tokens"}[
        wire
    ]
    assert (body["model"], body["temperature"], body[limit]) == ("the-model", 0.25, 300)
    assert KEY in headers
    assert "agents-" not in headers


@pytest.mark.parametrize(
    ("wire", "field", "value"),
    [
        ("chat", "reasoning_effort", "low"),
        ("responses", "reasoning", {"effort": "low"}),
        ("anthropic", "thinking", {"type": "enabled", "budget_tokens": 2048}),
    ],
)
def test_the_arms_reasoning_effort_is_forced(start, wire, field, value):
    rig = start(wire, reasoning="low")
    rig.ask()
    assert rig.provider.bodies[0][field] == value


@pytest.mark.parametrize("asked", [False, True])
def test_a_chat_streams_usage_shows_only_if_the_agent_asked(start, asked):
    rig = start()
    chunks = list(rig.ask(stream=True, stream_options={"include_usage": asked}))
    assert any(chunk.usage for chunk in chunks) == asked
    assert rig.session.meter.tokens == 120


def test_a_stream_arrives_as_it_comes(start, wire):
    rig, heard = start(wire), threading.Event()

    def slowly(events):
        yield events[0]
        if heard.wait(10):
            yield from events[1:]

    rig.provider.script.append(slowly)
    for _ in rig.ask(stream=True):
        heard.set()
    assert rig.calls()[0]["reply"] == REPLY


def test_the_ledger_keeps_only_what_a_turn_added(start, wire):
    rig, history = start(wire), [{"role": "user", "content": "Hello"}]
    for _ in range(3):
        reply = rig.ask(history).to_dict()
        if wire == "chat":
            message = {**reply["choices"][0]["message"], "reasoning_content": None}
            history += message, {"role": "tool", "tool_call_id": "c1", "content": "a.sav"}
        elif wire == "responses":
            history += *reply["output"], {"type": "function_call_output", "call_id": "c1", "output": "a.sav"}
        else:
            result = {"type": "tool_result", "tool_use_id": "c1", "content": "a.sav"}
            history += (
                {"role": "assistant", "content": reply["content"]},
                {"role": "user", "content": [result]},
            )
    assert [call["kept"] for call in rig.calls()] == [0, 2, 4]
    assert rig.calls()[2]["messages"] == [{"role": "tool", "text": "a.sav", "answers": CALL}]


def test_a_cache_marker_that_moves_keeps_the_shared_part(start):
    rig = start("anthropic")
    marked = [{"type": "text", "text": "Hello", "cache_control": {"type": "ephemeral"}}]
    with rig.anthropic.messages.stream(
        model="any", max_tokens=99, system="Be brief.", messages=[{"role": "user", "content": marked}]
    ) as stream:
        reply = {"role": "assistant", "content": stream.get_final_message().content}
    rig.ask(
        [{"role": "user", "content": "Hello"}, reply, {"role": "user", "content": marked}], system="Be brief."
    )
    assert rig.calls()[1]["kept"] == 3


def test_google_is_reached_by_its_chat_route_and_its_thinking_is_charged(start):
    rig = start(name="google/the-model")
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}
    rig.provider.script.append(lambda reply: {**reply, "usage": usage})
    rig.ask()
    assert rig.provider.paths[0].endswith("/v1beta/openai/chat/completions")
    assert rig.session.meter.tokens == 115


def test_a_wire_that_the_provider_doesnt_speak_names_the_one_to_use(start):
    rig = start("anthropic")
    with pytest.raises(openai.NotFoundError, match="Use POST /v1/messages"):
        rig.openai.chat.completions.create(model="any", messages=[])
    assert not rig.provider.bodies


def test_a_server_without_responses_points_the_agent_to_chat(start):
    rig = start("responses")
    rig.provider.script.append(lambda _: (404, {"detail": "Not Found"}))
    with pytest.raises(openai.NotFoundError, match="Use POST /v1/chat/completions"):
        rig.ask()
    rig.finish()


def test_counting_tokens_and_listing_models_are_free(start):
    rig = start("anthropic")
    assert rig.anthropic.messages.count_tokens(model="any", messages=[]).input_tokens == 7
    assert [model.id for model in (*rig.openai.models.list(), *rig.anthropic.models.list())] == [
        "the-model"
    ] * 2
    assert rig.session.meter.tokens is None


def test_the_trials_seeds_replace_the_agents_where_the_format_has_one(start, wire):
    rig = start(wire)
    rig.ask(extra_body={"seed": 42})
    rig.ask()
    expected = [70, 71] if wire == "chat" else [None, None]
    assert (
        [body.get("seed") for body in rig.provider.bodies]
        == [call["seed"] for call in rig.calls()]
        == expected
    )


def test_a_server_that_rejects_a_seed_is_asked_without_one_unseen(start):
    rig = start()
    rig.provider.script.append(lambda _: (400, [{"error": {"message": 'Unknown name "seed"'}}]))
    rig.ask()
    rig.ask()
    assert [body.get("seed") for body in rig.provider.bodies] == [70, None, None]
    assert [call["seed"] for call in rig.calls()] == [None, None]
