"""OpenAI's responses."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby

from aerbench.core.model import Message, ModelSpec, ToolCall
from aerbench.models.endpoint.refusals import refuse_fields, refuse_links, refuse_tool
from aerbench.models.endpoint.untrusted import Json, count, mapping, mappings, string, text_of
from aerbench.models.endpoint.wires.contract import Counts, Reading, openai_error, without

_OUTSIDE = ("background", "conversation", "prompt", "plugins", "models")
"""A stored prompt or conversation can bring tools of its own."""
_AGENTS_TOOLS = (
    *("function", "custom", "namespace", "tool_search"),
    *("local_shell", "apply_patch", "computer", "computer_use_preview"),
)
_ENDS = ("response.completed", "response.incomplete", "response.failed")
_LEAST_OUTPUT = 16
"""The provider rejects a lower limit."""


class Responses:
    name = "responses"
    route = "/responses"

    def check(self, body: Json) -> None:
        refuse_fields(body, _OUTSIDE)
        refuse_links(body.get("input"))
        for holder in body, *mappings(body.get("input")):
            _check_tools(holder)

    def conversation(self, body: Json) -> list[Message]:
        opening = [
            Message("system", text_of(body.get("instructions"))),
            Message("user", string(body.get("input"))),
        ]
        return [message for message in opening if message.text] + _turns(mappings(body.get("input")))

    def reading(self, body: Json) -> Reading:
        return _Reading()

    def decoding(self, body: Json, spec: ModelSpec) -> Json:
        body = without(body, "service_tier")
        if spec.reasoning:
            body["reasoning"] = {**mapping(body.get("reasoning")), "effort": spec.reasoning}
        return body

    def output_limit(self, body: Json) -> int:
        return count(body.get("max_output_tokens"))

    def limited(self, body: Json, tokens: int) -> Json:
        return {**body, "max_output_tokens": max(tokens, _LEAST_OUTPUT)}

    def error(self, status: int, message: str) -> Json:
        return openai_error(status, message)


class _Reading:
    def __init__(self) -> None:
        self.counts = Counts()
        self.complete = self.filtered = False
        self._items: list[Json] = []
        self._unfinished: list[str] = []

    def take_whole(self, reply: Json) -> None:
        usage = mapping(reply.get("usage"))
        details = mapping(usage.get("input_tokens_details"))
        self.counts = Counts(
            count(usage.get("input_tokens")),
            count(details.get("cached_tokens")),
            count(details.get("cache_write_tokens")),
            count(usage.get("output_tokens")),
        )
        self.complete = "output" in reply
        self.filtered = mapping(reply.get("incomplete_details")).get("reason") == "content_filter"
        if items := mappings(reply.get("output")):
            self._items, self._unfinished = items, []

    def take_event(self, event: Json) -> bool:
        if event.get("type") in _ENDS:
            self.take_whole({"output": [], **mapping(event.get("response"))})
        elif event.get("type") == "response.output_item.done":
            self._items.append(mapping(event.get("item")))
            self._unfinished = []
        else:
            self._unfinished.append(string(event.get("delta")))
        return True

    def message(self) -> Message:
        return _joined([*map(_message, self._items), Message("assistant", "".join(self._unfinished))])


def _check_tools(holder: Json) -> None:
    for tool in mappings(holder.get("tools")):
        kind = string(tool.get("type"))
        local_shell = kind == "shell" and mapping(tool.get("environment")).get("type", "local") == "local"
        if kind not in _AGENTS_TOOLS and not local_shell:
            raise refuse_tool(kind)
        _check_tools(tool)


def _turns(items: Iterable[Json]) -> list[Message]:
    """One turn of the model's is several items."""
    turns: list[Message] = []
    for role, group in groupby(map(_message, items), lambda message: message.role):
        messages = list(group)
        turns += [_joined(messages)] if role == "assistant" else messages
    return turns


def _joined(pieces: Sequence[Message]) -> Message:
    text = "\n".join(piece.text for piece in pieces if piece.text)
    reasoning = "\n".join(piece.reasoning for piece in pieces if piece.reasoning)
    calls = tuple(call for piece in pieces for call in piece.calls)
    return Message("assistant", text, calls, reasoning=reasoning)


def _message(item: Json) -> Message:
    kind, call_id = string(item.get("type")), string(item.get("call_id"))
    if kind == "reasoning":
        return Message("assistant", reasoning=text_of(item.get("content") or item.get("summary")))
    if kind.endswith("_call"):
        given = item.get("arguments", item.get("input", item.get("action", item.get("operation"))))
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        return Message("assistant", calls=(ToolCall(call_id, string(item.get("name")) or kind, arguments),))
    if kind.endswith("_output"):
        return Message("tool", text_of(item.get("output")), answers=ToolCall(call_id, "", ""))
    text = text_of(item.get("content", [item]))
    if item.get("role") in ("system", "developer"):
        return Message("system", text)
    return Message("assistant" if item.get("role") == "assistant" else "user", text)
