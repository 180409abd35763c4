"""Tool calls for a model that has none, as replies that follow a JSON schema."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from aerbench.core.environment import Tool
from aerbench.core.model import Message, Reply, ToolCall
from aerbench.models.backend import Backend, OncePerMessage, Schema, Terms


class SchemaActing:
    def __init__(self, inner: Backend) -> None:
        self._inner = inner
        self._plain = OncePerMessage(_plain)
        self._instructions = files("aerbench.models").joinpath("schema_acting.txt").read_text("utf-8")

    def send(self, messages: Sequence[Message], tools: Sequence[Tool], terms: Terms) -> Reply:
        plain = list(map(self._plain, messages))
        if not tools:
            return self._inner.send(_alternating(plain), (), terms)
        listed = "\n".join(f"- {t.name}: {t.description} {json.dumps(dict(t.schema))}" for t in tools)
        after_system = sum(message.role == "system" for message in plain[:1])
        plain.insert(after_system, Message("system", self._instructions + listed))
        reply = self._inner.send(_alternating(plain), (), replace(terms, schema=_schema(tools)))
        return replace(reply, message=_acted(reply, tools[0]))


def _schema(tools: Sequence[Tool]) -> Schema:
    calls = [_object(name={"type": "string", "enum": [t.name]}, arguments=dict(t.schema)) for t in tools]
    return _object(text={"type": "string"}, call={"anyOf": [*calls, {"type": "null"}]})


def _object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def _plain(message: Message) -> Message:
    if message.answers is not None:
        return Message("user", f"The result of {message.answers.name}:\n{message.text}")
    if message.role != "assistant":
        return Message(message.role, message.text)
    if message.native and "written" in message.native:
        return Message("assistant", message.native["written"], native=message.native["inner"])
    return Message("assistant", message.text, native=message.native)


def _alternating(messages: Sequence[Message]) -> list[Message]:
    """Many small models' templates refuse two messages in a row from one side."""
    merged: list[Message] = []
    for message in messages:
        if merged and merged[-1].role == message.role != "assistant":
            merged[-1] = Message(message.role, f"{merged[-1].text}\n\n{message.text}")
        else:
            merged.append(message)
    return merged


def _acted(reply: Reply, usual: Tool) -> Message:
    """A reply outside the schema becomes a call with broken arguments, so that it isn't taken for the end."""
    written, identity = reply.message.text, f"call_{secrets.token_hex(6)}"
    message = replace(reply.message, native={"written": written, "inner": reply.message.native})
    try:
        turn = json.loads(written[written.index("{") : written.rindex("}") + 1], strict=False)
        text, call = str(turn.get("text") or ""), turn["call"]
        calls = (
            () if call is None else (ToolCall(identity, str(call["name"]), json.dumps(call["arguments"])),)
        )
    except (ValueError, LookupError, TypeError, RecursionError):
        text, calls = (written, ()) if reply.cut_short else ("", (ToolCall(identity, usual.name, written),))
    return replace(message, text=text, calls=calls)
