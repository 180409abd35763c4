"""An episode's ledger as chat messages, in the shape that TRL and chat templates take."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from aerbench.adapters.guest import BASH, FINISH, SHOWN_CHARACTERS, instructions
from aerbench.agents.shell.bash import describe
from aerbench.core.ledger import NEXT_EPISODE, Event, load_output, to_json
from aerbench.core.sandbox import Result

Chat = dict[str, Any]


@dataclass(frozen=True)
class Part:
    """A stretch over which the context only grew. A summary, or the next episode of a series, begins another."""

    messages: Sequence[Chat]
    tools: Sequence[Chat] | None
    """None where the ledger doesn't say what was offered."""


def recorded(events: Iterable[Event]) -> Iterator[Part]:
    """Exactly what the model was sent, and what it replied."""
    messages: list[Chat] = []
    offers: dict[int, list[Chat]] = {}
    tools = None
    for event in events:
        if event["kind"] != "model" or "messages" not in event:
            continue
        if "tools" in event:
            offers[event["offer"]] = event["tools"]
        if "reply" not in event:
            continue
        if event["kept"] < len(messages):
            yield Part(messages, tools)
        messages = [*messages[: event["kept"]], *map(_chat, [*event["messages"], event["reply"]])]
        tools = offers.get(event.get("offer", -1))
    if messages:
        yield Part(messages, tools)


def rebuilt(events: Iterable[Event], briefs: Iterator[str]) -> Iterator[Part]:
    """For a guest whose model the bench never saw: its commands as calls, without its thoughts."""
    turns: list[Chat] = []
    for event in events:
        if event["kind"] == "shell":
            call = {
                "id": f"call_{event['n']}",
                "name": BASH.name,
                "arguments": to_json({"command": event["command"]}).decode(),
            }
            result = Result(
                event["status"],
                load_output(event["stdout"]),
                load_output(event["stderr"]),
                0,
                event["stopped"],
            )
            turns.append(_chat({"role": "assistant", "calls": [call]}))
            turns.append(_chat({"role": "tool", "text": describe(result, SHOWN_CHARACTERS), "answers": call}))
        elif event["kind"] in (NEXT_EPISODE, "end"):
            opening = [
                {"role": "system", "content": instructions()},
                {"role": "user", "content": next(briefs, "")},
            ]
            if turns and event["outcome"] in ("submitted", "gave_up"):
                call = {"id": f"call_{event['n']}", "name": FINISH.name, "arguments": "{}"}
                turns.append(_chat({"role": "assistant", "calls": [call]}))
            if turns:
                yield Part([*opening, *turns], [BASH.as_function(), FINISH.as_function()])
            turns = []


def _chat(stored: Event) -> Chat:
    message: Chat = {"role": stored["role"], "content": stored.get("text", "")}
    if reasoning := stored.get("reasoning"):
        message["reasoning_content"] = reasoning
    if calls := stored.get("calls"):
        message["tool_calls"] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": call["arguments"]},
            }
            for call in calls
        ]
    if answers := stored.get("answers"):
        message["tool_call_id"] = answers["id"]
    return message
