"""Between the bench's messages and pydantic-ai's."""

import json
from collections.abc import Iterable

from pydantic import TypeAdapter
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from aerbench.core.model import Message, ToolCall
from aerbench.models.backend import NO_REPLY, encoded

_RESPONSE = TypeAdapter(ModelResponse)


def outgoing(message: Message) -> ModelMessage:
    text = _sendable(message.text)
    if message.answers is not None:
        call = message.answers
        return ModelRequest([ToolReturnPart(_sendable(call.name), text, _sendable(call.id))])
    if message.role == "system":
        return ModelRequest([SystemPromptPart(text)])
    if message.role != "assistant":
        return ModelRequest([UserPromptPart(text)])
    if not (text or message.calls):
        return ModelResponse([TextPart(NO_REPLY)])
    if message.native is not None:
        return _RESPONSE.validate_python(message.native)
    calls = [ToolCallPart(*map(_sendable, (call.name, call.arguments, call.id))) for call in message.calls]
    return ModelResponse([TextPart(text), *calls] if text else calls)


def joined(messages: Iterable[ModelMessage]) -> list[ModelMessage]:
    """Gemini rejects the results of parallel calls unless they come in one message."""
    turns: list[ModelMessage] = []
    for message in messages:
        if turns and isinstance(last := turns[-1], ModelRequest) and isinstance(message, ModelRequest):
            turns[-1] = ModelRequest([*last.parts, *message.parts])
        else:
            turns.append(message)
    return turns


def incoming(response: ModelResponse) -> Message:
    parts = response.parts
    return Message(
        "assistant",
        "".join(part.content for part in parts if isinstance(part, TextPart)),
        tuple(_call(part) for part in parts if isinstance(part, ToolCallPart)),
        reasoning="\n\n".join(p.content for p in parts if isinstance(p, ThinkingPart) and p.content),
        native=json.loads(encoded(_RESPONSE.dump_python(response, exclude={"usage"}))),
    )


def _call(part: ToolCallPart) -> ToolCall:
    arguments = part.args if isinstance(part.args, str) else json.dumps(part.args or {})
    return ToolCall(part.tool_call_id, part.tool_name, arguments)


def _sendable(text: str) -> str:
    return text.encode(errors="replace").decode()
